#include "core/physics/body_capsules.hpp"

#include <algorithm>
#include <span>

#include "core/math/statistics.hpp"
#include "core/physics/spring_rig.hpp"
#include "core/retarget/shape/skin_points.hpp"

namespace sinew::inline core {
namespace {

// A capsule holds this share of its skin, and grows for the rest by up to this factor: enough for
// a nose or a thumb, and not for a sword.
constexpr double kSkinHeld = 0.97;
constexpr double kMostGrowth = 1.3;
constexpr std::size_t kFewestSkinPoints = 12;
constexpr int kTrunkCapsules = 6;

// About the thinnest capsule along `axis` that holds the points.
Capsule capsule_round(std::span<const Vec3> points, const Vec3& axis) {
  std::vector<double> values(points.size());
  const auto spread = [&](double share, auto measure) {
    std::ranges::transform(points, values.begin(), measure);
    return quantile(values, share);
  };
  Vec3 middle = Vec3::Zero();
  const Vec3 across = axis.unitOrthogonal();
  for (const Vec3& direction : {across, Vec3(axis.cross(across))}) {
    const auto along = [&](const Vec3& point) { return point.dot(direction); };
    middle += direction * (spread(1 - kSkinHeld, along) + spread(kSkinHeld, along)) / 2;
  }
  const auto aside = [&](const Vec3& point) { return (point - middle).cross(axis).norm(); };
  const double radius = std::min(spread(1, aside), kMostGrowth * spread(kSkinHeld, aside));
  const auto cap = [&](const Vec3& point) {
    return std::sqrt(std::max(0.0, square(radius) - square(aside(point))));
  };
  const auto end = [&](const Vec3& way) {
    const auto reach = [&](const Vec3& point) { return point.dot(way) - cap(point); };
    return std::min(spread(1, reach), spread(kSkinHeld, reach) + radius);
  };
  double low = -end(-axis);
  double high = end(axis);
  if (low > high) low = high = (low + high) / 2;
  return {middle + low * axis, middle + high * axis, radius};
}

// `along` counts in pieces. The first and the last take all that lies beyond them.
bool is_in_piece(double along, int piece, int pieces) {
  return std::clamp(std::floor(along), 0.0, pieces - 1.0) == piece;
}

class BodyWrapper {
 public:
  explicit BodyWrapper(const Character& character)
      : skeleton_(character.skeleton), anatomy_(character), rest_(rest_positions(skeleton_)) {
    const bool skinned = !character.skin.vertices.empty();
    skin_ = sample_skin(skinned ? character.skin : skin_of_parts(character), skeleton_, anatomy_);
    std::erase_if(skin_, [&](const SkinPoint& point) {
      return character.springs && character.springs->bones.contains(point.joint);
    });
    for (const Anatomy::Side& side : anatomy_.sides) {
      const auto [hip, knee, ankle] = side.leg;
      leg_m_ =
          std::max(leg_m_, (rest_[knee] - rest_[hip]).norm() + (rest_[ankle] - rest_[knee]).norm());
    }
  }

  // The bare radii are in leg lengths.
  std::vector<SegmentCapsule> wrap() {
    wrap_trunk();
    const JointIndex head = anatomy_.head();
    wrap_end(head, 0.13 * leg_m_ * Vec3::UnitY(), 0.11);
    if (anatomy_.neck.size() > 2) wrap_bone(anatomy_.neck[1], head, 1, 0.06);
    for (const Anatomy::Side& side : anatomy_.sides) {
      wrap_bone(side.arm.upper, side.arm.lower, 1, 0.055);
      wrap_bone(side.arm.lower, side.arm.end, 1, 0.045);
      wrap_end(side.arm.end, 0.5 * (rest_[side.arm.end] - rest_[side.arm.lower]), 0.04);
      wrap_bone(side.leg.upper, side.leg.lower, 2, 0.09);
      wrap_bone(side.leg.lower, side.leg.end, 1, 0.06);
      wrap_end(side.leg.end, leg_m_ * Vec3(0, -0.04, 0.19), 0.05);
    }
    return capsules_;
  }

 private:
  template <class Predicate>
  std::vector<Vec3> skin_where(Predicate holds) const {
    std::vector<Vec3> points;
    for (const SkinPoint& point : skin_) {
      if (point.part != kNoJoint && holds(point)) points.push_back(point.position);
    }
    return points;
  }

  void add(JointIndex bone, const Capsule& bare, std::span<const Vec3> points) {
    const Vec3 axis = bare.to - bare.from;
    const bool fits = points.size() >= kFewestSkinPoints && axis.norm() > 1e-6;
    const Capsule capsule = fits ? capsule_round(points, axis.normalized()) : bare;
    capsules_.push_back(
        {bone, {capsule.from - rest_[bone], capsule.to - rest_[bone], capsule.radius}});
  }

  // A trunk is wider than it is deep, so its capsules lie across it, one above another. A slice
  // has one for each bone that carries a fair part of it, such as a pack that hangs from the chest.
  void wrap_trunk() {
    constexpr double kFairPart = 0.2;
    const auto carrier = [&](const SkinPoint& p) {
      const bool is_clavicle =
          std::ranges::count(anatomy_.sides, p.part, &Anatomy::Side::clavicle) > 0;
      return is_clavicle ? anatomy_.chest() : p.part;
    };
    Vec3 bottom = Vec3::Zero();
    Vec3 top = Vec3::Zero();
    for (const Anatomy::Side& side : anatomy_.sides) {
      bottom += rest_[side.leg.upper] / static_cast<double>(anatomy_.sides.size());
      top += rest_[side.arm.upper] / static_cast<double>(anatomy_.sides.size());
    }
    const Vec3 step = (top - bottom) / kTrunkCapsules;
    const Vec3 half_width = 0.07 * leg_m_ * Vec3::UnitX();
    for (int slice = 0; slice < kTrunkCapsules; ++slice) {
      const Vec3 middle = bottom + (slice + 0.5) * step;
      const Capsule bare{middle - half_width, middle + half_width, 0.125 * leg_m_};
      std::map<JointIndex, std::vector<Vec3>> carried;
      double count = 0;
      JointIndex nearest = anatomy_.hips();
      for (const JointIndex bone : anatomy_.spine) {
        carried[bone] = skin_where([&](const SkinPoint& p) {
          return carrier(p) == bone &&
                 is_in_piece((p.position.y() - bottom.y()) / step.y(), slice, kTrunkCapsules);
        });
        count += static_cast<double>(carried[bone].size());
        if (rest_[bone].y() <= middle.y()) nearest = bone;
      }
      std::erase_if(carried, [&](const auto& entry) {
        return entry.second.size() < std::max<double>(kFewestSkinPoints, kFairPart * count);
      });
      if (carried.empty()) add(nearest, bare, {});
      for (const auto& [bone, points] : carried) add(bone, bare, points);
    }
  }

  // Several pieces follow a taper.
  void wrap_bone(JointIndex bone, JointIndex next, int pieces, double bare_radius) {
    const Vec3 step = (rest_[next] - rest_[bone]) / pieces;
    for (int piece = 0; piece < pieces; ++piece) {
      const Vec3 from = rest_[bone] + piece * step;
      add(bone, {from, from + step, bare_radius * leg_m_}, skin_where([&](const SkinPoint& p) {
            const double along = (p.position - rest_[bone]).dot(step) / step.squaredNorm();
            return skeleton_.is_below(p.part, bone) && !skeleton_.is_below(p.part, next) &&
                   is_in_piece(along, piece, pieces);
          }));
    }
  }

  void wrap_end(JointIndex bone, const Vec3& reach, double bare_radius) {
    add(bone, {rest_[bone], rest_[bone] + reach, bare_radius * leg_m_},
        skin_where([&](const SkinPoint& p) { return skeleton_.is_below(p.part, bone); }));
  }

  const Skeleton& skeleton_;
  Anatomy anatomy_;
  std::vector<Vec3> rest_;
  std::vector<SkinPoint> skin_;
  double leg_m_ = 0;
  std::vector<SegmentCapsule> capsules_;
};

}  // namespace

std::vector<SegmentCapsule> body_capsules(const Character& character) {
  return character.bones.empty() ? std::vector<SegmentCapsule>() : BodyWrapper(character).wrap();
}

}  // namespace sinew::inline core
