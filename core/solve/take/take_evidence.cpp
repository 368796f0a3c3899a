#include "core/solve/take/take_evidence.hpp"

#include <algorithm>

#include "core/body/skeleton_template.hpp"
#include "core/contact/foot_lock.hpp"

namespace sinew::inline core {
namespace {

constexpr double kRestingFootWeight = 100;
constexpr double kHiddenRestWeight = 0.1;
// A hidden hand or foot has stayed if it is this near to where it was, for this long on either
// side, and the pelvis has never gone far.
constexpr double kSamePlace = 0.04;
constexpr double kProofOfRestS = 0.1;
constexpr double kNearbyPelvis = 0.25;
// A marker's weight falls to this over that time, next to a gap that is longer.
constexpr double kTrustAtGap = 0.2;
constexpr double kTrustFadeS = 0.08;

void add_resting_foot(const Motion& motion, std::size_t foot, const Leg& leg,
                      std::vector<HeldSegment>& held) {
  const std::vector<Rigid3> path = plan_foot(motion, foot);
  const auto stays = [&](std::size_t f) {
    return f > 0 && path[f].translation == path[f - 1].translation;
  };
  for (const FrameRange& rest : ranges_where(path.size(), stays))
    held.push_back({leg.ankle, {rest.begin - 1, rest.end}, path[rest.begin], kRestingFootWeight});
}

void add_hidden_rests(const Motion& motion, JointIndex end, std::vector<HeldSegment>& held) {
  const std::vector<PoseFrame>& frames = motion.frames;
  const auto proof = static_cast<std::size_t>(kProofOfRestS * motion.rate) + 1;
  const double size = body_scale(motion.skeleton);
  const auto hidden = [&](std::size_t f) { return frames[f].confidence[end] == 0; };
  for (const FrameRange& gap : ranges_where(frames.size(), hidden)) {
    if (gap.begin < proof || gap.end + proof > frames.size()) continue;
    const auto place = [&](std::size_t f) {
      return world_from_joint(motion.skeleton, frames[f].pose, end);
    };
    const Rigid3 before = place(gap.begin - 1);
    const auto is_there = [&](std::size_t f) {
      return (place(f).translation - before.translation).norm() < kSamePlace * size;
    };
    const auto is_nearby = [&](const PoseFrame& frame) {
      return (frame.pose.root_position - frames[gap.begin].pose.root_position).norm() <
             kNearbyPelvis * size;
    };
    if (is_there(gap.begin - proof) && is_there(gap.end) && is_there(gap.end + proof - 1) &&
        std::ranges::all_of(std::span(frames).subspan(gap.begin, gap.size()), is_nearby)) {
      const Rigid3 after = place(gap.end);
      held.push_back({end,
                      gap,
                      {before.rotation.slerp(0.5, after.rotation),
                       (before.translation + after.translation) / 2},
                      kHiddenRestWeight});
    }
  }
}

}  // namespace

std::vector<HeldSegment> find_held_segments(const Motion& motion, bool with_feet) {
  std::vector<HeldSegment> held;
  const std::vector<Leg> legs = legs_of(motion.skeleton);
  for (std::size_t foot = 0; foot < legs.size() && with_feet; ++foot)
    add_resting_foot(motion, foot, legs[foot], held);
  for (const BodyPart& part : template_of(motion.skeleton).parts) {
    if (part.is_limb()) add_hidden_rests(motion, part.end, held);
  }
  return held;
}

WindowEvidence::WindowEvidence(const TakeEvidence& evidence, const Motion& motion,
                               FrameRange frames, std::size_t markers)
    : frames_(frames),
      count_(markers),
      samples_(frames.size() * markers),
      trust_(samples_.size(), 1) {
  for (std::size_t f = frames.begin; f < frames.end; ++f) {
    if (motion.frames[f].tracked)
      std::copy_n(evidence.markers.frame(f).begin(), count_, &samples_[at(f, 0)]);
  }
  for (auto match = std::ranges::lower_bound(evidence.rays, frames.begin, {}, &RayMatch::frame);
       match != evidence.rays.end() && match->frame < frames.end; ++match) {
    rays_.resize(samples_.size(), Vec3::Zero());
    samples_[at(match->frame, match->marker)] = match->ray.origin;
    rays_[at(match->frame, match->marker)] = match->ray.direction;
  }
  for (const MarkerFault& fault : evidence.faults) {
    if (fault.kind == MarkerFault::Kind::kMissing) continue;
    const auto end = std::min<std::size_t>(fault.end.value_or(frames.end), frames.end);
    for (auto f = std::max<std::size_t>(fault.begin, frames.begin); f < end; ++f)
      samples_[at(f, fault.marker)].reset();
  }
  for (std::size_t m = 0; m < count_; ++m) fade_toward_gaps(m, motion.rate);
  std::ranges::copy_if(evidence.holds, std::back_inserter(holds_),
                       [&](const HeldSegment& hold) { return hold.frames.overlaps(frames); });
}

void WindowEvidence::fade_toward_gaps(std::size_t marker, double rate) {
  const auto fade = static_cast<std::size_t>(kTrustFadeS * rate);
  const auto is_hidden = [&](std::size_t f) { return !samples_[at(f, marker)]; };
  for (const FrameRange& gap : ranges_where(frames_, is_hidden)) {
    for (std::size_t i = 0; i < fade && gap.size() > fade; ++i) {
      const double trust =
          std::lerp(kTrustAtGap, 1.0, ease(static_cast<double>(i) / static_cast<double>(fade)));
      for (const std::size_t f : {gap.begin - 1 - i, gap.end + i}) {
        if (f >= frames_.begin && f < frames_.end)
          trust_[at(f, marker)] = std::min(trust_[at(f, marker)], trust);
      }
    }
  }
}

}  // namespace sinew::inline core
