#include "core/fit/up_odds.hpp"

#include <algorithm>

#include "core/body/skeleton_template.hpp"
#include "core/math/statistics.hpp"

namespace sinew::inline core {
namespace {

constexpr double kShortestWalk = 0.8;
constexpr double kWalkWithoutFeet = 15;
// In the score of an axis, to which standing along it adds 1.
constexpr double kPlainLead = 0.15;

// How far the middle of the points gets from where it was.
double distance_travelled(const MarkerTake& samples) {
  Eigen::AlignedBox3d path;
  for (std::size_t f = 0; f < samples.frame_count; ++f) {
    Eigen::AlignedBox3d body;
    for (const Vec3& point : seen_points(samples.frame(f))) body.extend(point);
    if (!body.isEmpty()) path.extend(body.center());
  }
  return path.diagonal().norm();
}

// `upright` is the mean direction from feet to head, and is zero for a limb alone. The floor counts
// for more, as people also lie, though seldom on their side.
FoundUp likeliest_up(const UpOdds& odds, const Vec3& upright, const Vec3& sideways,
                     bool with_feet) {
  const auto score = [&](UpAxis up) {
    const double rise = upright.dot(direction(up));
    const double on_side = square(sideways.dot(direction(up)));
    const double usual = up == UpAxis::kPlusY || up == UpAxis::kPlusZ ? 0.2 : 0;
    if (with_feet) return rise + odds.on_floor(up) * (1 - 0.6 * on_side) + usual;
    // A trunk is at the floor only if it lies, and then it should be.
    const double lying = upright.norm() - std::abs(rise);
    return rise - 0.3 * odds.cost(up, false) + lying * (1.4 * odds.on_floor(up) - 0.5 * on_side);
  };
  std::array axes = kUpAxes;
  std::ranges::stable_sort(axes, std::greater(), score);
  const bool is_plain = score(axes[0]) - score(axes[1]) > kPlainLead;
  return {axes[0], is_plain ? std::nullopt : std::optional(axes[1])};
}

}  // namespace

UpOdds::UpOdds(const MarkerTake& samples) {
  for (const UpAxis up : kUpAxes) {
    std::vector<double> lowest;
    for (std::size_t f = 0; f < samples.frame_count; ++f) {
      double low = HUGE_VAL;
      for (const Vec3& point : seen_points(samples.frame(f)))
        low = std::min(low, point.dot(direction(up)));
      if (low < HUGE_VAL) lowest.push_back(low);
    }
    const auto at_floor =
        std::ranges::count_if(lowest, [](double low) { return low > -0.06 && low < 0.15; });
    const auto i = static_cast<std::size_t>(up);
    on_floor_[i] =
        static_cast<double>(at_floor) / std::max(1.0, static_cast<double>(lowest.size()));
    // People keep above the origin, and travel across the floor.
    const double travel = quantile(lowest, 0.9) - quantile(lowest, 0.1);
    // Whoever crosses the room with markers at the floor has them on their feet.
    if (on_floor_[i] > 0.5 && travel < 0.3 && (up == UpAxis::kPlusY || up == UpAxis::kPlusZ))
      walks_ = walks_ || distance_travelled(samples) > kShortestWalk;
    costs_[i] = (up == UpAxis::kPlusY || up == UpAxis::kPlusZ ? 0 : 3) +
                (median(lowest) < -0.1 ? 3 : 0) + 4 * ease(travel - 0.3);
  }
}

double UpOdds::cost(UpAxis up, bool with_feet) const {
  return costs_[static_cast<std::size_t>(up)] + 3 * (with_feet ? 1 - on_floor(up) : on_floor(up)) +
         (walks_ && !with_feet ? kWalkWithoutFeet : 0);
}

double UpOdds::cost(const Vec3& upright, bool with_feet) const {
  constexpr double kLyingDown = 8;
  double least = HUGE_VAL;
  for (const UpAxis up : kUpAxes)
    least = std::min(
        least, cost(up, with_feet) + kLyingDown * std::min(1.0, 1 - upright.dot(direction(up))));
  return least;
}

std::array<UpAxis, 6> UpOdds::ranked(bool with_feet) const {
  std::array axes = kUpAxes;
  std::ranges::stable_sort(axes, {}, [&](UpAxis up) { return cost(up, with_feet); });
  return axes;
}

FoundUp find_up_axis(const ActorFit& fit, const MarkerTake& samples) {
  const Skeleton& skeleton = fit.actor.skeleton;
  std::vector<Leg> legs = legs_of(skeleton);
  std::erase_if(legs, [&](const Leg& leg) { return skeleton[leg.knee].kind == JointKind::kFixed; });
  const JointIndex top = find_role(skeleton, SegmentRole::kNeck).value_or(0);
  const bool has_trunk = std::ranges::any_of(fit.actor.markers, [&](const WornMarker& marker) {
    return !template_of(skeleton).parts[part_of(skeleton, marker.bone)].is_limb();
  });
  Vec3 upright = Vec3::Zero();
  Vec3 sideways = Vec3::Zero();
  for (const Pose& pose : fit.poses) {
    const std::vector<Placement> world = forward_kinematics(skeleton, pose);
    Vec3 rise = Vec3::Zero();
    for (const Leg& leg : legs)
      rise += world[has_trunk ? top : leg.hip].position - world[leg.ankle].position;
    if (legs.empty() && has_trunk) rise = world[0].rotation.col(1);
    sideways += world[0].rotation.col(0) / static_cast<double>(fit.poses.size());
    upright += rise.normalized() / static_cast<double>(fit.poses.size());
  }
  return likeliest_up(UpOdds(samples), upright, sideways, !legs.empty());
}

UpAxis find_up_axis(const MarkerTake& points) {
  const MarkerTake samples = select_frames(points, spaced_indices(points.frame_count, 100));
  // People are taller than wide, and mostly above the origin.
  Vec3 upright = Vec3::Zero();
  for (std::size_t f = 0; f < samples.frame_count; ++f) {
    Eigen::AlignedBox3d box;
    for (const Vec3& point : seen_points(samples.frame(f))) box.extend(point);
    if (!box.isEmpty()) upright += box.sizes().cwiseAbs2().cwiseProduct(box.center().cwiseSign());
  }
  return likeliest_up(UpOdds(samples), upright.normalized(), Vec3::Zero(), true).axis;
}

}  // namespace sinew::inline core
