#include "core/props/prop_match.hpp"

#include <algorithm>

#include "core/math/rotation.hpp"

namespace sinew::inline core {
namespace {

// What one fit costs, in comparisons of a distance.
constexpr std::ptrdiff_t kWorkOfAPropFit = 600;

// Fits the prop to the match's points, and leaves out the worst until the rest agree.
void settle_prop_match(const Prop& prop, std::span<const Vec3> points, PropMatch& match) {
  std::array<Vec3, Prop::kMostMarkers> from;
  std::array<Vec3, Prop::kMostMarkers> to;
  std::array<std::size_t, Prop::kMostMarkers> markers{};
  while (true) {
    std::size_t count = 0;
    for (std::size_t m = 0; m < prop.offsets.size(); ++m) {
      if (!match.points[m]) continue;
      from[count] = prop.offsets[m];
      to[count] = points[*match.points[m]];
      markers[count++] = m;
    }
    if (!spans_a_plane(std::span(from).first(count))) {
      match = {};
      return;
    }
    match.world_from_prop = fit_rigid(std::span(from).first(count), std::span(to).first(count));
    const auto error = [&](std::size_t i) {
      return (match.world_from_prop * from[i] - to[i]).norm();
    };
    std::size_t worst = 0;
    match.count = count;
    match.mean_error_m = 0;
    for (std::size_t i = 0; i < count; ++i) {
      match.mean_error_m += error(i) / static_cast<double>(count);
      if (error(i) > error(worst)) worst = i;
    }
    if (error(worst) < kPropToleranceM) return;
    match.points[markers[worst]].reset();
  }
}

PropMatch nearest_to_prop(const Prop& prop, const Rigid3& guess, std::span<const Vec3> points,
                          double reach_m) {
  PropMatch match;
  for (std::size_t m = 0; m < prop.offsets.size(); ++m) {
    const Vec3 expected = guess * prop.offsets[m];
    double nearest = square(reach_m);
    for (std::uint32_t p = 0; p < points.size(); ++p) {
      const double distance = (points[p] - expected).squaredNorm();
      if (distance >= nearest || std::ranges::find(match.points, p) != match.points.end()) continue;
      nearest = distance;
      match.points[m] = p;
    }
  }
  settle_prop_match(prop, points, match);
  return match;
}

// A point that is as far from the anchor as a marker is from the anchor's marker.
struct PropSpoke {
  std::size_t marker;
  std::uint32_t point;
};

bool same_length(const Vec3& a, const Vec3& b) {
  return std::abs(a.norm() - b.norm()) < kPropToleranceM;
}

void match_spoke_pairs(const Prop& prop, std::span<const Vec3> points, const PropSpoke& hub,
                       std::span<const PropSpoke> spokes, std::vector<PropMatch>& matches,
                       std::ptrdiff_t& work) {
  for (std::size_t i = 0; i < spokes.size() && work > 0; ++i) {
    for (const PropSpoke& b : spokes.first(i)) {
      const PropSpoke& a = spokes[i];
      --work;
      const auto is_known = [&](const PropMatch& match) {
        return match.points[hub.marker] == hub.point && match.points[a.marker] == a.point &&
               match.points[b.marker] == b.point;
      };
      if (a.marker == b.marker || a.point == b.point ||
          !same_length(prop.offsets[a.marker] - prop.offsets[b.marker],
                       points[a.point] - points[b.point]) ||
          std::ranges::any_of(matches, is_known)) {
        continue;
      }
      PropMatch triangle;
      for (const PropSpoke& corner : {hub, a, b}) triangle.points[corner.marker] = corner.point;
      settle_prop_match(prop, points, triangle);
      work -= kWorkOfAPropFit + std::ssize(points) * std::ssize(prop.offsets);
      if (triangle.count == 0) continue;
      const PropMatch whole =
          nearest_to_prop(prop, triangle.world_from_prop, points, 4 * kPropToleranceM);
      matches.push_back(whole.count > 0 ? whole : triangle);
    }
  }
}

}  // namespace

PropMatch match_near(const Prop& prop, const Rigid3& guess, std::span<const Vec3> points,
                     double reach_m) {
  PropMatch first = nearest_to_prop(prop, guess, points, reach_m);
  if (first.count == 0 || first.count == prop.offsets.size()) return first;
  const PropMatch second =
      nearest_to_prop(prop, first.world_from_prop, points, 2 * kPropToleranceM);
  return second.count > first.count ? second : first;
}

void match_around(const Prop& prop, std::span<const Vec3> points, std::size_t anchor,
                  std::vector<PropMatch>& matches, std::ptrdiff_t& work) {
  const double reach = square(diameter(prop) + kPropToleranceM);
  std::vector<std::uint32_t> near;
  for (std::uint32_t p = 0; p < points.size(); ++p) {
    if (p != anchor && (points[p] - points[anchor]).squaredNorm() < reach) near.push_back(p);
  }
  const std::size_t count = prop.offsets.size();
  work -= std::ssize(points) + (std::ssize(near) + 1) * std::ssize(prop.offsets) * count;
  std::vector<PropSpoke> spokes;
  for (std::size_t hub = 0; hub < count && near.size() >= 2; ++hub) {
    spokes.clear();
    for (std::size_t m = 0; m < count; ++m) {
      for (const std::uint32_t p : near) {
        if (m != hub &&
            same_length(prop.offsets[m] - prop.offsets[hub], points[p] - points[anchor])) {
          spokes.push_back({m, p});
        }
      }
    }
    match_spoke_pairs(prop, points, {hub, static_cast<std::uint32_t>(anchor)}, spokes, matches,
                      work);
  }
}

double diameter(const Prop& prop) {
  double largest = 0;
  for (const Vec3& a : prop.offsets) {
    for (const Vec3& b : prop.offsets) largest = std::max(largest, (a - b).squaredNorm());
  }
  return std::sqrt(largest);
}

bool spans_a_plane(std::span<const Vec3> points) {
  if (points.size() < 3) return false;
  const auto farthest_from = [&](const Vec3& origin) {
    return std::ranges::max(points, {}, [&](const Vec3& p) { return (p - origin).squaredNorm(); });
  };
  const Vec3 end = farthest_from(points[0]);
  const Vec3 along = (farthest_from(end) - end).normalized();
  return std::ranges::any_of(
      points, [&](const Vec3& p) { return (p - end).cross(along).norm() > 2 * kPropToleranceM; });
}

}  // namespace sinew::inline core
