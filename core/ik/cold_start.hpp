#pragma once

#include <functional>

#include "core/ik/terms.hpp"

// Ways to pose a body with no pose to start from.
namespace sinew::inline core {

inline constexpr std::size_t kFewestTrunkMarkers = 4;

// The rest pose, laid rigidly on the markers of the trunk, or on all if too few of those are seen.
Pose lay_on_trunk(const Skeleton& skeleton, std::span<const SegmentPoint> markers,
                  std::span<const Sample> seen);

// The parts of a body hardly bear on each other, so all try each start at once and each keeps its
// best. `attempt` is given the best pose so far to change and solve, and returns each part's cost.
Pose best_of_each_part(const Skeleton& skeleton, Pose first, std::size_t starts,
                       const std::function<std::vector<double>(std::size_t start, Pose&)>& attempt);

// Where a limb's hinge and its end could lie.
struct LimbAim {
  Vec3 middle, end;
  // How much further from the hinge the point that the end aims at is.
  double excess = 0;
};

// Every way to lay a limb that starts at `root` through two of the points.
std::vector<LimbAim> limb_aims(const Skeleton& skeleton, const BodyPart& limb, const Vec3& root,
                               std::span<const Vec3> points);

// Poses the limb so, within its limits and with its end at rest.
void aim_limb(const Skeleton& skeleton, const BodyPart& limb, const LimbAim& aim, Pose& pose);

}  // namespace sinew::inline core
