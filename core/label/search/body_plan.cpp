#include "core/label/search/body_plan.hpp"

#include <numeric>

#include "core/body/skeleton_template.hpp"
#include "core/math/random.hpp"

namespace sinew::inline core {
namespace {

constexpr Eigen::Index kStoredPoses = 192;
// A joint at least this stiff turns little, or decides little about where the limb lies.
constexpr double kMinorJointStiffness = 1e-5;

BodyChain chain_below(const Actor& actor, JointIndex root) {
  BodyChain chain;
  for (JointIndex j = 0; j < actor.skeleton.size(); ++j) {
    if (actor.skeleton.is_below(j, root)) chain.joints.push_back(j);
  }
  for (std::size_t m = 0; m < actor.markers.size(); ++m) {
    if (actor.skeleton.is_below(actor.markers[m].bone, root)) chain.markers.push_back(m);
  }
  return chain;
}

Quat starting_rotation(const Joint& joint, Random& random) {
  if (joint.kind == JointKind::kFixed || joint.stiffness >= kMinorJointStiffness) {
    return Quat::Identity();
  }
  if (joint.kind == JointKind::kHinge) return joint.limits.at(random.uniform(-0.85, 0.85), 0, 0);
  const double swing = 0.9 * std::sqrt(random.uniform());
  const double toward = random.uniform(-kPi, kPi);
  return joint.limits.at(random.uniform(-0.75, 0.75), swing * std::cos(toward),
                         swing * std::sin(toward));
}

}  // namespace

BodyLimb::BodyLimb(const Actor& actor, JointIndex root)
    : chain_(chain_below(actor, root)),
      base_(actor.skeleton[root].parent),
      places_(kStoredPoses, 3 * chain_.markers.size()) {
  Random random(2);
  Pose pose = rest_pose(actor.skeleton);
  std::vector<Placement> world;
  for (Eigen::Index row = 0; row < kStoredPoses; ++row) {
    for (const JointIndex j : chain_.joints) {
      pose.rotations[j] = rotations_.emplace_back(starting_rotation(actor.skeleton[j], random));
    }
    forward_kinematics(actor.skeleton, pose, world);
    Eigen::Index column = 0;
    for (const std::size_t m : chain_.markers) {
      const WornMarker& worn = actor.markers[m];
      const Vec3 place = world[base_].to_local(world[worn.bone] * worn.offset);
      for (const double along : place) places_(row, column++) = static_cast<float>(along);
    }
  }
}

void BodyLimb::pose_roughly(const Placement& world_from_base, std::span<const Vec3> points,
                            const Labels& labels, Pose& pose) const {
  Eigen::Array<float, kStoredPoses, 1> residuals = Eigen::Array<float, kStoredPoses, 1>::Zero();
  for (std::size_t i = 0; i < chain_.markers.size(); ++i) {
    const PointIndex point = labels[chain_.markers[i]];
    if (point == kNoPoint) continue;
    const Vec3 place = world_from_base.to_local(points[point]);
    for (int axis = 0; axis < 3; ++axis) {
      residuals += (places_.col(3 * i + axis) - static_cast<float>(place[axis])).square();
    }
  }
  std::size_t next =
      (std::ranges::min_element(residuals) - residuals.begin()) * chain_.joints.size();
  for (const JointIndex j : chain_.joints) pose.rotations[j] = rotations_[next++];
}

BodyPlan::BodyPlan(Actor fitted, double roughness)
    : actor(std::move(fitted)),
      roughness_m(roughness),
      graph(actor, roughness),
      whole(chain_below(actor, 0)) {
  for (const WornMarker& marker : actor.markers) bases.push_back(marker.bone);
  const SkeletonTemplate& usual = template_of(actor.skeleton);
  const auto add_part = [&](std::vector<std::size_t> which, MarkerList markers = {}) {
    for (const std::size_t limb : which) {
      std::ranges::copy(limbs[limb].chain().markers, std::back_inserter(markers));
    }
    if (!markers.empty()) parts.push_back({graph.search_order(markers), std::move(which)});
  };
  // Each part's place among the limbs, with arms and legs first.
  std::vector<std::size_t> limb_of(usual.parts.size());
  for (const bool is_limb : {true, false}) {
    for (std::size_t part = 1; part < usual.parts.size(); ++part) {
      if (usual.parts[part].is_limb() != is_limb) continue;
      limb_of[part] = limbs.size();
      limbs.emplace_back(actor, usual.parts[part].girdle);
      add_part({limb_of[part]});
      for (const std::size_t m : limbs.back().chain().markers) bases[m] = limbs.back().base();
    }
  }
  std::ranges::copy_if(whole.markers, std::back_inserter(trunk), [&](std::size_t m) {
    return usual.segments[actor.markers[m].bone].part == kTrunk;
  });
  add_part({}, trunk);
  // Limbs that touch can take each other's points, and then neither can be mended alone.
  for (std::size_t part = 1; part < usual.parts.size(); ++part) {
    if (usual.parts[part].twin > part) add_part({limb_of[part], limb_of[usual.parts[part].twin]});
  }

  using enum SegmentRole;
  for (const SegmentRole role : {kHead, kPelvis, kChest, kFoot}) {
    const auto bone = find_role(actor.skeleton, role);
    MarkerList all = whole.markers;
    std::ranges::stable_partition(all,
                                  [&](std::size_t m) { return actor.markers[m].bone == bone; });
    whole_orders.push_back(graph.search_order(std::move(all)));
  }
}

}  // namespace sinew::inline core
