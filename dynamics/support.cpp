#include "dynamics/support.hpp"

#include <algorithm>

#include "core/body/skeleton_template.hpp"
#include "dynamics/flight.hpp"

namespace sinew::dynamics {
namespace {

// Noise puts the centre of pressure outside the feet for moments, and to either side. So it is
// averaged over this long.
constexpr double kOverhangSeconds = 0.5;
// For a body of its template's size. The segment tables and the soles are good to a few
// centimetres.
constexpr double kLargestOverhang = 0.1;

// From the convex hull of the loaded soles to the centre of pressure, seen from above.
Vec3 overhang_of(const SolePatches& soles, const Wrench& needed) {
  std::vector<Vec3> corners;
  for (const SolePatch& sole : soles) {
    if (sole.loaded) corners.insert(corners.end(), {sole.heel, sole.tip});
  }
  if (corners.empty() || needed.force.y() < 1) return Vec3::Zero();
  double height = 0;
  for (const Vec3& corner : corners) height += corner.y() / static_cast<double>(corners.size());
  for (Vec3& corner : corners) corner.y() = height;
  const Vec3 centre = needed.centre_of_pressure(height);
  Vec3 least = centre - corners[0];
  for (const Vec3& from : corners) {
    for (const Vec3& to : corners) {
      const Vec3 way = centre - Capsule{from, to}.nearest_on_axis(centre);
      if (way.norm() < least.norm()) least = way;
    }
  }
  const auto lies_beyond = [&](const Vec3& corner) { return (corner - centre).dot(least) > 0; };
  return std::ranges::any_of(corners, lies_beyond) ? Vec3::Zero() : least;
}

}  // namespace

std::vector<Support> find_support(const Motion& motion, std::span<const SolePatches> soles,
                                  std::span<const Wrench> needed, double weight_n) {
  const std::size_t count = motion.frames.size();
  // Running sums, weighted by the load, since a light one has no sure centre.
  std::vector<Vec3> sums(count + 1, Vec3::Zero());
  for (std::size_t f = 0; f < count; ++f) {
    const double load = motion.frames[f].tracked ? needed[f].force.y() / weight_n : 0;
    sums[f + 1] = sums[f] + load * overhang_of(soles[f], needed[f]);
  }
  const auto reach = static_cast<std::size_t>(kOverhangSeconds * motion.rate / 2);
  const std::size_t span = std::min(count, 2 * reach + 1);
  const double limit = kLargestOverhang * body_scale(motion.skeleton) * static_cast<double>(span);
  const std::vector<bool> on_floor = borne_beside_feet(motion);
  std::vector<Support> supports(count, Support::kFeet);
  for (std::size_t f = 0; f < count; ++f) {
    const std::size_t first = std::min(f - std::min(f, reach), count - span);
    if ((sums[first + span] - sums[first]).norm() > limit) supports[f] = Support::kUnseen;
    if (on_floor[f]) supports[f] = Support::kFloor;
  }
  return supports;
}

}  // namespace sinew::dynamics
