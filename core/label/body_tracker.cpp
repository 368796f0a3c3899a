#include "core/label/body_tracker.hpp"

#include "core/math/rotation.hpp"

namespace sinew::inline core {
namespace {

// How long the root and the joints keep moving once nothing shows that they do.
constexpr double kRootCoastSeconds = 0.4;
constexpr double kJointCoastSeconds = 0.05;
// No marker is this many gates from its place, whatever else speaks for it.
constexpr double kLeashGates = 1.6;
// What it is worth that a point's track comes from the marker, if the track is not sure.
constexpr double kTrackBonus = 4;
constexpr double kVouchingReach = 0.2;
// A marker that is found with less evidence than this for it owes the rest.
constexpr double kFirstDebt = 5.5;
constexpr double kSkinCost = 0.7;
constexpr double kSkinLooseness = 0.4;
// The scale of residuals is this many times their recent mean, within bounds.
constexpr double kScalePerResidual = 2.8;
constexpr double kLeastScale = 0.01;
constexpr double kLargestScale = 0.05;
constexpr double kResidualMemorySeconds = 0.3;
// Markers are never put on twice alike, so their places are learnt: slowly, in m/s, and within
// bounds, so that a wrong name does not come to fit.
constexpr double kLearningSeconds = 1;
constexpr double kLearningSpeed = 0.012;
constexpr double kLargestCorrection = 0.04;
constexpr double kCorrectionPerMisfit = 1.8;
// The body is lost when less than this share of its markers have had a point for this long, or
// when they miss by this much on average.
constexpr double kFaintShare = 0.25;
constexpr double kLongestFaintSeconds = 0.2;
constexpr double kLostResidual = 0.025;

Vec3 limited(const Vec3& vector, double length) {
  const double squared = vector.squaredNorm();
  return squared > square(length) ? Vec3(vector * (length / std::sqrt(squared))) : vector;
}

double residual_scale(double usual_residual_m) {
  return std::clamp(kScalePerResidual * usual_residual_m, kLeastScale, kLargestScale);
}

}  // namespace

BodyTracker::BodyTracker(const BodyPlan& plan, int actor, Labels labels, SharedFrame& frame)
    : actor_(actor),
      matcher_(plan),
      mender_(plan),
      match_{.labels = std::move(labels)},
      histories_(plan.size()),
      rotations_(plan.actor.skeleton.size(), Vec3::Zero()) {
  matcher_.find_pose(frame.points(), match_);
  usual_residual_m_ = match_.mean_residual_m(frame.points());
  matcher_.set_residual_scale(residual_scale(usual_residual_m_));
  for (std::size_t m = 0; m < histories_.size(); ++m) {
    histories_[m].arrive(std::max(0.0, kFirstDebt - plan.graph.evidence(m, match_.labels)));
  }
  claim(frame);
}

double BodyTracker::leash_m() const { return kLeashGates * matcher_.residual_cost().gate_m(); }

void BodyTracker::predict(double seconds) {
  pose_before_ = match_.pose;
  const auto coast = [&](double memory_s) { return seconds * memory_s / (memory_s + seconds); };
  match_.pose.root_position += coast(kRootCoastSeconds) * velocity_;
  for (JointIndex j = 0; j < rotations_.size(); ++j) {
    Quat& rotation = match_.pose.rotations[j];
    rotation = small_rotation(coast(kJointCoastSeconds) * rotations_[j]) * rotation;
  }
}

void BodyTracker::carry(SharedFrame& frame) {
  predict(frame.seconds);
  before_ = match_.labels;
  for (PointIndex& point : match_.labels) point = frame.tracks.successor(point);
  carried_ = match_.labels;
  matcher_.follow(frame.points(), match_);
  // Taken now, since new labels can make the pose jump.
  velocity_ = (match_.pose.root_position - pose_before_.root_position) / frame.seconds;
  for (JointIndex j = 0; j < rotations_.size(); ++j) {
    rotations_[j] =
        small_rotation_vector(match_.pose.rotations[j] * pose_before_.rotations[j].conjugate()) *
        (1 / frame.seconds);
  }
  expected_ = match_.modelled;
  shed_.clear();
  for (std::size_t m = 0; m < carried_.size(); ++m) {
    const PointIndex point = carried_[m];
    if (point == kNoPoint) continue;
    const bool far = (frame.points()[point] - match_.modelled[m]).squaredNorm() > square(leash_m());
    if (far) shed_.push_back(point);
    if (far || !frame.tracks[point].sure) match_.labels[m] = kNoPoint;
  }
  claim(frame);
}

void BodyTracker::ask(const SharedFrame& frame, PointAssignment& assignment) {
  const ResidualCost& cost = matcher_.residual_cost();
  asking_.clear();
  for (std::size_t m = 0; m < carried_.size(); ++m) {
    if (match_.labels[m] != kNoPoint) continue;
    first_claimant_ = assignment.add_claimant() - asking_.size();
    asking_.push_back(m);
    const MarkerHistory& history = histories_[m];
    const Placement& bone = match_.world[matcher_.plan().actor.markers[m].bone];
    const Vec3 on_skin = match_.modelled[m] + bone.rotation * history.skin();
    const double looseness = 1 + kSkinLooseness * history.skin().norm() / cost.scale_m();
    frame.tracks.slabs().near(match_.modelled[m], leash_m(), [&](PointIndex point, double squared) {
      if (frame.claims[point].held()) return;
      const double from_skin = (frame.points()[point] - on_skin).squaredNorm();
      const double residual = std::min(
          cost(squared), cost(from_skin / square(looseness)) + kSkinCost + 3 * std::log(looseness));
      const PointTracks::Track& track = frame.tracks[point];
      const double objection =
          before_[m] == kNoPoint || track.sure ? history.objection(track, frame.seconds) : 0;
      assignment.offer(
          point, cost.hidden() - residual + (point == carried_[m] ? kTrackBonus : -objection));
    });
  }
}

void BodyTracker::take(const Labels& assigned, SharedFrame& frame) {
  for (std::size_t i = 0; i < asking_.size(); ++i) {
    const std::size_t m = asking_[i];
    const PointIndex point = match_.labels[m] = assigned[first_claimant_ + i];
    if (point == kNoPoint || point == carried_[m] || before_[m] == kNoPoint) continue;
    if (!frame.tracks[point].sure) frame.tracks.relink(before_[m], point);
  }
  if (match_.labels != carried_) matcher_.follow(frame.points(), match_);
  claim(frame);
}

// Another actor's mending may have taken a point.
void BodyTracker::drop_taken(const SharedFrame& frame) {
  for (std::size_t m = 0; m < histories_.size(); ++m) {
    if (match_.labels[m] == kNoPoint || frame.claims[match_.labels[m]].actor == actor_) continue;
    match_.labels[m] = kNoPoint;
    match_.costs[m] = matcher_.residual_cost().hidden();
  }
}

void BodyTracker::mend(SharedFrame& frame) {
  drop_taken(frame);
  const Labels unmended = match_.labels;
  mender_.mend({actor_, matcher_, histories_, match_}, carried_, frame);
  if (match_.labels == unmended) return;
  for (const PointIndex point : unmended) {
    if (point != kNoPoint) frame.claims[point] = {};
  }
  claim(frame);
}

void BodyTracker::claim(SharedFrame& frame) const {
  for (std::size_t m = 0; m < match_.labels.size(); ++m) {
    if (match_.labels[m] == kNoPoint) continue;
    frame.claims[match_.labels[m]] = {actor_, static_cast<int>(m),
                                      matcher_.residual_cost().hidden() - match_.costs[m]};
  }
}

void BodyTracker::release(SharedFrame& frame) const {
  for (const PointIndex point : match_.labels) {
    if (point != kNoPoint && frame.claims[point].actor == actor_) frame.claims[point] = {};
  }
}

void BodyTracker::note_arrivals(const SharedFrame& frame) {
  const BodyPlan& plan = matcher_.plan();
  const auto is_new = [&](std::size_t m) {
    return match_.labels[m] != kNoPoint && match_.labels[m] != carried_[m];
  };
  for (std::size_t m = 0; m < histories_.size(); ++m) {
    if (!is_new(m)) continue;
    MarkerHistory& history = histories_[m];
    const Vec3& point = frame.points()[match_.labels[m]];
    // With another point in its place, the pose did not say where to expect it.
    const bool replaced = carried_[m] != kNoPoint;
    const double surprise = history.surprise(
        match_.world[plan.bases[m]].to_local(point),
        replaced ? std::nullopt : std::optional((point - expected_[m]).squaredNorm()),
        matcher_.residual_cost());
    // Markers that come together vouch for each other.
    const auto together = std::ranges::count_if(plan.whole.markers, [&](std::size_t other) {
      return is_new(other) && (match_.modelled[other] - point).norm() < kVouchingReach;
    });
    const bool owes = !replaced || history.debt() > 0;
    history.arrive(owes ? std::max(0.0, surprise - match_.costs[m]) /
                              std::max(1.0, static_cast<double>(together))
                        : 0);
  }
}

void BodyTracker::learn(std::size_t marker, double largest_correction_m, const SharedFrame& frame) {
  MarkerHistory& history = histories_[marker];
  history.move(match_.modelled[marker], frame.seconds);
  const PointIndex point = match_.labels[marker];
  if (point == kNoPoint) {
    history.residual(frame.seconds);
    return;
  }
  const BodyPlan& plan = matcher_.plan();
  const WornMarker& worn = plan.actor.markers[marker];
  Vec3& offset = matcher_.offsets()[marker];
  const Vec3 residual = match_.world[worn.bone].to_local(frame.points()[point]) - offset;
  const auto& links = plan.graph.links(marker);
  history.see({.residual = residual,
               .cost = match_.costs[marker],
               .on_base = match_.world[plan.bases[marker]].to_local(frame.points()[point]),
               .witnessed = !links.empty() && match_.labels[links.front().other] != kNoPoint},
              frame.seconds);
  const Vec3 step =
      frame.seconds * limited(residual * (1 / kLearningSeconds), kLearningSpeed + plan.roughness_m);
  offset = worn.offset + limited(offset + step - worn.offset, largest_correction_m);
}

bool BodyTracker::finish(const SharedFrame& frame) {
  drop_taken(frame);
  note_arrivals(frame);
  const double largest_correction_m =
      std::min(kCorrectionPerMisfit * misfit_m(), kLargestCorrection + matcher_.plan().roughness_m);
  for (std::size_t m = 0; m < histories_.size(); ++m) learn(m, largest_correction_m, frame);
  followed_s_ += frame.seconds;
  faint_s_ = named_share(match_.labels) < kFaintShare ? faint_s_ + frame.seconds : 0;
  if (faint_s_ == 0) {
    usual_residual_m_ += (match_.mean_residual_m(frame.points()) - usual_residual_m_) *
                         frame.seconds / (frame.seconds + kResidualMemorySeconds);
    matcher_.set_residual_scale(residual_scale(usual_residual_m_));
  }
  return faint_s_ <= kLongestFaintSeconds &&
         usual_residual_m_ < kLostResidual + matcher_.plan().roughness_m / 2;
}

double BodyTracker::confidence(std::size_t marker) const {
  const MarkerHistory& history = histories_[marker];
  if (match_.labels[marker] == kNoPoint || (faint_s_ > 0 && history.trust() < 0.5)) return 0;
  const double against =
      (match_.costs[marker] + history.debt()) / matcher_.residual_cost().hidden();
  // A marker that has been followed to where skin has taken it keeps its name.
  return std::max(history.debt() > 0 ? 0.0 : 0.1, 1 - against);
}

double BodyTracker::misfit_m() const {
  const std::vector<WornMarker>& markers = matcher_.plan().actor.markers;
  double corrections = 0;
  for (std::size_t m = 0; m < markers.size(); ++m) {
    corrections += (matcher_.offsets()[m] - markers[m].offset).squaredNorm();
  }
  return std::sqrt(square(usual_residual_m_) + corrections / static_cast<double>(markers.size()));
}

}  // namespace sinew::inline core
