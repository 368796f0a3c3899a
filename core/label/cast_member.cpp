#include "core/label/cast_member.hpp"

namespace sinew::inline core {
namespace {

// Actors can be taken for each other when this share of their markers have the same names.
constexpr double kAlikeShare = 0.75;
// A trial lasts this long. It fails with less than this share of the markers named, or a larger
// residual.
constexpr double kTrialSeconds = 0.08;
constexpr double kTrialShare = 0.45;
constexpr double kTrialResidual = 0.016;
// It is passed at once with this share named and a smaller misfit.
constexpr double kPlainShare = 0.65;
constexpr double kPlainMisfit = 0.012;

bool fits_plainly(const CastMember& member, const SharedFrame& frame) {
  const BodyMatch& match = member.tracker->match();
  return named_share(match.labels) >= kPlainShare &&
         match.misfit_m(frame.points()) < kPlainMisfit + member.plan.roughness_m / 2;
}

}  // namespace

CastMember::CastMember(int index, const Actor& actor, double roughness_m)
    : number(index),
      marker_count(actor.markers.size()),
      plan(body_of(actor), roughness_m),
      matcher(plan) {
  for (HandModel& hand : hands_of(actor)) hands.emplace_back(std::move(hand), number);
}

void CastMember::label_fingers(SharedFrame& frame) {
  for (FingerLabeller& hand : hands) {
    if (tracker) hand.label(tracker->match().world, frame);
  }
}

bool CastMember::start(Labels labels, double least_share, Verdict verdict, SharedFrame& frame) {
  for (PointIndex& point : labels) {
    if (point == kNoPoint) continue;
    if (frame.claims[point].held() && frame.claims[point].actor != number) point = kNoPoint;
  }
  if (named_share(labels) < least_share) return false;
  on_trial = verdict == Verdict::kOnTrial && !found();
  stop(frame);
  tracker.emplace(plan, number, std::move(labels), frame);
  if (fits_plainly(*this, frame)) on_trial = false;
  return true;
}

void CastMember::finish(SharedFrame& frame) {
  unseen_s += frame.seconds;
  if (!tracker) return;
  const bool kept = tracker->finish(frame);
  const bool sound = !on_trial || (named_share(tracker->match().labels) >= kTrialShare &&
                                   tracker->misfit_m() < kTrialResidual + plan.roughness_m);
  if (!kept || !sound) {
    stop(frame);
    return;
  }
  on_trial = on_trial && tracker->followed_s() < kTrialSeconds && !fits_plainly(*this, frame);
  if (on_trial) return;
  last_place = tracker->match().pose.root_position;
  unseen_s = 0;
}

void CastMember::stop(SharedFrame& frame) {
  if (tracker) tracker->release(frame);
  tracker.reset();
  for (FingerLabeller& hand : hands) {
    for (const PointIndex point : hand.labels()) {
      if (point != kNoPoint && frame.claims[point].actor == number) frame.claims[point] = {};
    }
    hand.forget();
  }
}

std::optional<BodyMatch> CastMember::try_on(const CastMember& other, const BodyMatch& match,
                                            std::span<const Vec3> points) {
  const std::vector<WornMarker>& theirs = other.plan.actor.markers;
  BodyMatch own{.labels = Labels(plan.size(), kNoPoint), .pose = match.pose};
  std::vector<char> taken(theirs.size());
  double shared = 0;
  for (std::size_t m = 0; m < plan.size(); ++m) {
    const std::string& name = plan.actor.markers[m].name;
    const std::size_t same =
        m < theirs.size() && theirs[m].name == name
            ? m
            : std::ranges::find(theirs, name, &WornMarker::name) - theirs.begin();
    if (same == theirs.size() || std::exchange(taken[same], 1) != 0) continue;
    own.labels[m] = match.labels[same];
    shared += 1;
  }
  if (shared < kAlikeShare * static_cast<double>(plan.size()) ||
      own.pose.rotations.size() != plan.actor.skeleton.size()) {
    return std::nullopt;
  }
  for (JointIndex j = 1; j < plan.actor.skeleton.size(); ++j) {
    if (plan.actor.skeleton[j].kind == JointKind::kFixed) own.pose.rotations[j].setIdentity();
  }
  matcher.reach(points, own);
  return own;
}

}  // namespace sinew::inline core
