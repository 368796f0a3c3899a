#include "core/retarget/shape/trunk_shape.hpp"

#include <algorithm>
#include <limits>

#include "core/math/statistics.hpp"
#include "core/retarget/rotations.hpp"

namespace sinew::inline core {
namespace {

constexpr int kTrunkSlices = 6;
// The share of the skin that may stick out on each side: ears, buckles, the edge of a cape.
constexpr double kSkinLeftOut = 0.03;
// Against the trunk's width.
constexpr double kWidestSkinOffset = 1.4;
// A push sets in over this share of the body's radius.
constexpr double kPushSoftness = 0.06;

}  // namespace

std::optional<TrunkShape::Ellipsoid> TrunkShape::around(std::span<const Vec3> points,
                                                        JointIndex bone, const Vec3& joint) {
  if (points.size() < 12) return std::nullopt;
  Ellipsoid lump{bone};
  std::vector<double> values(points.size());
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(points, values.begin(), [&](const Vec3& point) { return point[axis]; });
    const double low = quantile(values, kSkinLeftOut);
    const double high = quantile(values, 1 - kSkinLeftOut);
    lump.centre[axis] = (low + high) / 2 - joint[axis];
    lump.radii[axis] = std::max(1e-4, (high - low) / 2);
  }
  return lump;
}

TrunkShape::TrunkShape(const Anatomy& anatomy, std::span<const Rigid3> straight,
                       std::span<const SkinPoint> skin) {
  const auto height = [&](JointIndex joint) { return straight[joint].translation.y(); };
  const auto aside = [&](const SkinPoint& point) {
    return point.position.x() - straight[anatomy.hips()].translation.x();
  };
  const auto in_trunk = [&](const SkinPoint& point) {
    return std::ranges::count(anatomy.spine, point.part) > 0;
  };
  // What stands far out from the trunk's narrower side is a bag, a wing or a hose, and no body.
  std::vector<double> asides;
  for (const SkinPoint& point : skin) {
    if (in_trunk(point)) asides.push_back(aside(point));
  }
  const double widest =
      kWidestSkinOffset * std::min(quantile(asides, 0.99), -quantile(asides, 0.01));
  const auto is_near_bone = [&](const SkinPoint& point) {
    return std::abs(aside(point)) <= widest &&
           (in_trunk(point) || point.part == anatomy.sides[0].leg.upper ||
            point.part == anatomy.sides[1].leg.upper);
  };
  const double bottom = height(anatomy.sides[0].leg.upper);
  const double step = (height(anatomy.sides[0].arm.upper) - bottom) / kTrunkSlices;
  std::vector<Vec3> points;
  for (int slice = 0; slice < kTrunkSlices && step > 0; ++slice) {
    const double y = bottom + slice * step;
    points.clear();
    for (const SkinPoint& point : skin) {
      if (std::abs(point.position.y() - y) < step / 2 && is_near_bone(point))
        points.push_back(point.position);
    }
    JointIndex bone = anatomy.hips();
    for (const JointIndex joint : anatomy.spine) bone = height(joint) <= y ? joint : bone;
    if (auto lump = around(points, bone, straight[bone].translation)) {
      lump->radii.y() = step / 2;
      slices_.push_back(*lump);
    }
  }
  // Hair has joints of its own, and gives way.
  points.clear();
  for (const SkinPoint& point : skin) {
    if (point.joint == anatomy.head()) points.push_back(point.position);
  }
  head_ = around(points, anatomy.head(), straight[anatomy.head()].translation);
}

[[gnu::flatten]] Vec3 TrunkShape::push(std::span<const Rigid3> stance, const Vec3& centre,
                                       double radius) const {
  Vec3 point = centre;
  const auto local = [&](const Ellipsoid& lump) -> Vec3 {
    const Rigid3& bone = stance[lump.bone];
    return bone.rotation.conjugate() * (point - bone.translation) - lump.centre;
  };
  const auto push_along = [&](const Ellipsoid& lump, const Vec3& ray, double fullness) {
    const double reached = ray.cwiseQuotient(lump.radii + Vec3::Constant(radius)).norm();
    if (reached >= fullness || reached < 1e-9) return;
    point += stance[lump.bone].rotation * ray *
             (soft_excess(fullness - reached, kPushSoftness) / reached);
  };
  for (const Ellipsoid& slice : slices_) {
    // Each slice tapers into its neighbours, so that a hand glides from one to the next.
    const Vec3 ray = local(slice);
    push_along(slice, level_part(ray), 1 - square(square(ray.y() / (3.5 * slice.radii.y()))));
  }
  if (head_) push_along(*head_, local(*head_), 1);
  return point - centre;
}

[[gnu::flatten]] double TrunkShape::lowest(std::span<const Rigid3> stance) const {
  double height = std::numeric_limits<double>::infinity();
  const auto include = [&](const Ellipsoid& lump) {
    const Rigid3& bone = stance[lump.bone];
    const Vec3 up = bone.rotation.conjugate() * Vec3::UnitY();
    height = std::min(
        height, bone.translation.y() + up.dot(lump.centre) - up.cwiseProduct(lump.radii).norm());
  };
  for (const Ellipsoid& slice : slices_) include(slice);
  if (head_) include(*head_);
  return height;
}

}  // namespace sinew::inline core
