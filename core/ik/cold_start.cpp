#include "core/ik/cold_start.hpp"

#include <algorithm>
#include <numeric>

#include "core/ik/two_bone_ik.hpp"

namespace sinew::inline core {
namespace {

// Lengths are for a body of its template's size.
// A marker at a knee, elbow, ankle or wrist is at most this far along the limb from the joint.
constexpr double kAimSlack = 0.085;
// Points closer together than this give much the same limb.
constexpr double kAimSpacing = 0.06;
// A limb that is nearly straight bends the usual way, as if its hinge stood out this much further.
constexpr double kUsualKneeLead = 0.15;
constexpr double kUsualElbowLead = 0.07;

}  // namespace

Pose lay_on_trunk(const Skeleton& skeleton, std::span<const SegmentPoint> markers,
                  std::span<const Sample> seen) {
  Pose pose = rest_pose(skeleton);
  std::vector<Vec3> from;
  std::vector<Vec3> to;
  for (const bool trunk : {true, false}) {
    for (std::size_t m = 0; m < markers.size(); ++m) {
      if (!seen[m] || (part_of(skeleton, markers[m].bone) == kTrunk) != trunk) continue;
      from.emplace_back(skeleton.rest_position(markers[m].bone) + markers[m].offset -
                        pose.root_position);
      to.push_back(*seen[m]);
    }
    if (from.size() >= kFewestTrunkMarkers) break;
  }
  if (from.empty()) return pose;
  const Rigid3 world_from_root = fit_rigid(from, to);
  pose.rotations[0] = world_from_root.rotation;
  pose.root_position = world_from_root.translation;
  return pose;
}

Pose best_of_each_part(const Skeleton& skeleton, Pose first, std::size_t starts,
                       const std::function<std::vector<double>(std::size_t, Pose&)>& attempt) {
  Pose best = std::move(first);
  std::vector<double> lowest(template_of(skeleton).parts.size(), HUGE_VAL);
  for (std::size_t start = 0; start < starts; ++start) {
    Pose trial = best;
    std::vector<double> costs = attempt(start, trial);
    // All else hangs from the trunk.
    costs[kTrunk] = std::accumulate(costs.begin(), costs.end(), 0.0);
    for (JointIndex j = 0; j < skeleton.size(); ++j) {
      const std::size_t part = part_of(skeleton, j);
      if (costs[part] < lowest[part]) best.rotations[j] = trial.rotations[j];
    }
    if (costs[kTrunk] < lowest[kTrunk]) best.root_position = trial.root_position;
    std::ranges::transform(lowest, costs, lowest.begin(), std::ranges::min);
  }
  return best;
}

std::vector<LimbAim> limb_aims(const Skeleton& skeleton, const BodyPart& limb, const Vec3& root,
                               std::span<const Vec3> points) {
  const double size = body_scale(skeleton);
  std::vector<Vec3> spaced;
  for (const Vec3& point : points) {
    const auto is_near = [&](const Vec3& other) {
      return (other - point).norm() < size * kAimSpacing;
    };
    if (std::ranges::none_of(spaced, is_near)) spaced.push_back(point);
  }
  const double first = skeleton[limb.middle].offset.norm();
  const double second = skeleton[limb.end].offset.norm();
  std::vector<LimbAim> aims;
  for (const Vec3& toward_middle : spaced) {
    // The joint's own marker may be hidden, so one halfway there will do.
    const double distance = (toward_middle - root).norm();
    if (distance < 0.45 * first || distance > first + size * kAimSlack) continue;
    const Vec3 middle = root + (toward_middle - root) * (first / distance);
    for (const Vec3& toward_end : spaced) {
      const double span = (toward_end - middle).norm();
      if (std::abs(span - second) <= size * kAimSlack)
        aims.push_back({middle, middle + (toward_end - middle) * (second / span), span - second});
    }
  }
  return aims;
}

void aim_limb(const Skeleton& skeleton, const BodyPart& limb, const LimbAim& aim, Pose& pose) {
  const Rigid3 trunk = world_from_joint(skeleton, pose, skeleton[limb.root].parent);
  const Vec3 outward =
      skeleton[limb.end].offset.cross(flexion_axis(skeleton[limb.middle])).normalized();
  const double lead = body_scale(skeleton) * (limb.is_leg ? kUsualKneeLead : kUsualElbowLead);
  const Vec3 bend = aim.middle - (trunk * skeleton[limb.root].offset + aim.end) / 2 +
                    trunk.rotation * (lead * outward);
  reach(skeleton, limb.root, aim.end, bend, pose);
  pose.rotations[limb.end].setIdentity();
  for (const JointIndex j : {limb.root, limb.middle}) skeleton[j].limits.clamp(pose.rotations[j]);
}

}  // namespace sinew::inline core
