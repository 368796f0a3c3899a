#include "core/animate/replant.hpp"

#include "core/animate/poses.hpp"
#include "core/contact/foot_planter.hpp"
#include "core/curves/cubic.hpp"
#include "core/retarget/rotations.hpp"
#include "core/time/frame_range.hpp"

namespace sinew::inline core::animate {
namespace {

// A shift over the floor and a rotation about the ankle's vertical: x, z and the angle.
using Nudge = Vec3;

// A foot that leaves a hold keeps the pace of its nudge for about this long.
constexpr double kNudgeMemoryS = 0.08;

Rigid3 nudged(const Rigid3& foot, const Nudge& nudge) {
  return {heading_rotation(nudge.z()) * foot.rotation,
          foot.translation + Vec3(nudge.x(), 0, nudge.y())};
}

// With a mean of zero, so that the legs stretch least.
void nudges_in_hold(const Motion& motion, std::size_t foot, const std::vector<Rigid3>& posed,
                    const FrameRange& held, std::vector<Nudge>& nudges) {
  const Leg leg = legs_of(motion.skeleton)[foot];
  const auto follow = [&](const Nudge& first) {
    nudges[held.begin] = first;
    Nudge sum = first;
    for (std::size_t f = held.begin + 1; f < held.end; ++f) {
      const FootHold hold =
          std::min(motion.frames[f - 1].feet[foot].hold, motion.frames[f].feet[foot].hold);
      Vec3 pivot = hold == FootHold::kHeel ? leg.heel : leg.ball;
      if (hold == FootHold::kWhole) pivot.setZero();
      Nudge nudge = nudges[f - 1];
      if (hold == FootHold::kWhole)
        nudge.z() -= heading_of(posed[f].rotation * posed[f - 1].rotation.conjugate());
      const Vec3 slip =
          nudged(posed[f], nudge) * pivot - nudged(posed[f - 1], nudges[f - 1]) * pivot;
      sum += nudges[f] = nudge - Nudge(slip.x(), slip.z(), 0);
    }
    return Nudge(sum / held.size());
  };
  follow(-follow(Nudge::Zero()));
}

void bridge(const FrameRange& free, double rate, std::vector<Nudge>& nudges,
            const std::vector<bool>& is_held) {
  const auto pace = [&](std::size_t from) -> Nudge {
    return from < nudges.size() - 1 && is_held[from] && is_held[from + 1]
               ? Nudge(nudges[from + 1] - nudges[from])
               : Nudge::Zero();
  };
  const std::size_t before = free.begin > 0 ? free.begin - 1 : free.end;
  const std::size_t after = free.end < nudges.size() ? free.end : before;
  if (before >= nudges.size()) return;
  const double span = free.size() + 1.0;
  const double memory = kNudgeMemoryS * rate;
  for (std::size_t f = free.begin; f < free.end; ++f) {
    const double gone = f - free.begin + 1.0;
    nudges[f] = hermite<Nudge>(nudges[before],
                               span * std::exp(-square(gone / memory)) * pace(free.begin - 2),
                               span * std::exp(-square((span - gone) / memory)) * pace(free.end),
                               nudges[after], gone / span);
  }
}

}  // namespace

std::vector<Rigid3> steady_foot(const Motion& motion, std::size_t foot) {
  const JointIndex ankle = legs_of(motion.skeleton)[foot].ankle;
  std::vector<Rigid3> places;
  std::vector<bool> is_held;
  for (const PoseFrame& frame : motion.frames) {
    places.push_back(world_from_joint(motion.skeleton, frame.pose, ankle));
    is_held.push_back(frame.feet[foot].hold != FootHold::kNone);
  }
  std::vector<Nudge> nudges(places.size(), Nudge::Zero());
  for (const FrameRange& held :
       ranges_where(places.size(), [&](std::size_t f) { return is_held[f]; }))
    nudges_in_hold(motion, foot, places, held, nudges);
  for (const FrameRange& free :
       ranges_where(places.size(), [&](std::size_t f) { return !is_held[f]; }))
    bridge(free, motion.rate, nudges, is_held);
  for (std::size_t f = 0; f < places.size(); ++f) places[f] = nudged(places[f], nudges[f]);
  return places;
}

void replant(Motion& motion) {
  place_feet(motion, [&](std::size_t foot) { return steady_foot(motion, foot); });
}

}  // namespace sinew::inline core::animate
