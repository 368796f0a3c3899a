#include "core/solve/self_collision.hpp"

#include <algorithm>

namespace sinew {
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
  const auto ends_with = [&](const Flesh& flesh, std::initializer_list<const char*> parts) {
    return std::ranges::any_of(
        parts, [&](const char* part) { return figure[flesh.bone].name.ends_with(part); });
  };
  for (Flesh flesh : flesh_of(figure)) {
    if (ends_with(flesh, {"Neck", "Shoulder", "LeftArm", "RightArm"})) continue;
    flesh.capsule.radius *= kCoreShare;
    cores_.push_back(flesh);
  }
  centres_.resize(cores_.size());
  for (std::size_t a = 0; a < cores_.size(); ++a) {
    for (std::size_t b = 0; b < cores_.size(); ++b) {
      const Flesh& limb = cores_[a];
      const Flesh& other = cores_[b];
      const bool across = figure[limb.bone].name.starts_with(kSides[0]) &&
                          figure[other.bone].name.starts_with(kSides[1]);
      const double reach = square(bounding_radius(limb.capsule) + bounding_radius(other.capsule));
      if (ends_with(limb, {"ForeArm", "Hand"})) {
        if (ends_with(other, {"Hips", "Spine", "Spine1", "Head", "UpLeg"})) {
          pairs_.push_back({a, b, 0, reach});
        } else if (across && ends_with(other, {"ForeArm"})) {
          pairs_.push_back({a, b, 0.5, reach});
        }
      } else if (across && ends_with(other, {"Leg", "Foot"})) {
        pairs_.push_back({a, b, 0.5, reach});
      }
    }
  }
}

double SelfCollision::push_apart(TreeSolver& solver) {
  const std::vector<Placement>& world = solver.world();
  for (std::size_t i = 0; i < cores_.size(); ++i) {
    centres_[i] = world[cores_[i].bone] * ((cores_[i].capsule.from + cores_[i].capsule.to) / 2);
  }
  double deepest = 0;
  for (const Pair& pair : pairs_) {
    if ((centres_[pair.limb] - centres_[pair.other]).squaredNorm() > pair.reach_squared) continue;
    const Flesh& limb = cores_[pair.limb];
    const Flesh& other = cores_[pair.other];
    const auto [on_limb, on_other] = nearest_on_axes(placed(world[limb.bone], limb.capsule),
                                                     placed(world[other.bone], other.capsule));
    const double distance = (on_limb - on_other).norm();
    const double depth = limb.capsule.radius + other.capsule.radius - distance;
    if (depth <= 0 || distance < 1e-9) continue;
    const Vec3 outward = (on_limb - on_other) / distance;
    const double weight = kPushWeight * ease(depth / kFullPushDepth);
    solver.push(limb.bone, on_limb, outward, depth * (1 - pair.share_of_other), weight);
    if (pair.share_of_other > 0) {
      solver.push(other.bone, on_other, -outward, depth * pair.share_of_other, weight);
    }
    deepest = std::max(deepest, depth);
  }
  return deepest;
}

}  // namespace sinew
