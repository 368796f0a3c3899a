#include "core/ik/self_collision.hpp"

#include <algorithm>

namespace sinew::inline core {
namespace {

constexpr double kCoreShare = 0.65;
// A push grows to this many markers' weight over this depth, so that contact starts gently.
constexpr double kPushWeight = 5;
constexpr double kFullPushDepth = 0.01;

double bounding_radius(const Capsule& capsule) {
  return (capsule.to - capsule.from).norm() / 2 + capsule.radius;
}

Capsule placed(const Placement& bone, const Capsule& capsule) {
  return {bone * capsule.from, bone * capsule.to, capsule.radius};
}

}  // namespace

SelfCollision::SelfCollision(const Skeleton& figure) {
  using enum SegmentRole;
  const std::vector<Segment>& segments = template_of(figure).segments;
  const auto is_any = [&](const SegmentCapsule& core, std::initializer_list<SegmentRole> roles) {
    return std::ranges::count(roles, segments[core.bone].role) > 0;
  };
  for (SegmentCapsule core : capsules_of(figure)) {
    if (is_any(core, {kNeck, kClavicle, kUpperArm}) || figure[core.bone].kind == JointKind::kFixed)
      continue;
    core.capsule.radius *= kCoreShare;
    cores_.push_back(core);
  }
  centres_.resize(cores_.size());
  for (std::size_t a = 0; a < cores_.size(); ++a) {
    for (std::size_t b = 0; b < cores_.size(); ++b) {
      const SegmentCapsule& limb = cores_[a];
      const SegmentCapsule& other = cores_[b];
      const bool is_arm = is_any(limb, {kForearm, kHand});
      const bool is_later_part = segments[limb.bone].part < segments[other.bone].part;
      const bool is_like =
          is_arm ? is_any(other, {kForearm})
                 : is_any(limb, {kThigh, kShank, kFoot}) && is_any(other, {kThigh, kShank, kFoot});
      const double reach = square(bounding_radius(limb.capsule) + bounding_radius(other.capsule));
      if (is_arm && is_any(other, {kPelvis, kSpine, kChest, kHead, kThigh})) {
        pairs_.push_back({a, b, 0, reach});
      } else if (is_later_part && is_like) {
        pairs_.push_back({a, b, 0.5, reach});
      }
    }
  }
}

double SelfCollision::add_to(TreeSolver& solver, const Pose& /*pose*/) {
  const std::vector<Placement>& world = solver.world();
  for (std::size_t i = 0; i < cores_.size(); ++i) {
    centres_[i] = world[cores_[i].bone] * ((cores_[i].capsule.from + cores_[i].capsule.to) / 2);
  }
  double cost = deepest_ = 0;
  for (const Pair& pair : pairs_) {
    if ((centres_[pair.limb] - centres_[pair.other]).squaredNorm() > pair.reach_squared) continue;
    const SegmentCapsule& limb = cores_[pair.limb];
    const SegmentCapsule& other = cores_[pair.other];
    const auto [on_limb, on_other] = nearest_on_axes(placed(world[limb.bone], limb.capsule),
                                                     placed(world[other.bone], other.capsule));
    const double distance = (on_limb - on_other).norm();
    const double depth = limb.capsule.radius + other.capsule.radius - distance;
    if (depth <= 0 || distance < 1e-9) continue;
    const Vec3 outward = (on_limb - on_other) / distance;
    const double weight = kPushWeight * ease(depth / kFullPushDepth);
    solver.add_plane(limb.bone, on_limb, outward, depth * (1 - pair.share_of_other), weight);
    if (pair.share_of_other > 0) {
      solver.add_plane(other.bone, on_other, -outward, depth * pair.share_of_other, weight);
    }
    deepest_ = std::max(deepest_, depth);
    cost += weight * square(depth) / 2;
  }
  return cost;
}

}  // namespace sinew::inline core
