#include "core/solve/take/ray_matcher.hpp"

#include <algorithm>

namespace sinew::inline core {
namespace {

constexpr double kRayGate = 0.03;
// The next nearest must be this many times as far, and this much further.
constexpr double kClearRatio = 2;
constexpr double kClearMargin = 0.005;

double distance_from(const SightRay& ray, const Vec3& point) {
  return (point - ray.origin).cross(ray.direction).norm();
}

}  // namespace

std::span<const Vec3> RayMatcher::match(std::span<const SightRay> rays, MarkerFrame& frame) {
  const std::size_t before = matches.size();
  for (std::size_t m = 0; m < expected_.size() && !rays.empty(); ++m) {
    if (frame.markers[m]) continue;
    const auto distance = [&](const SightRay& ray) { return distance_from(ray, expected_[m]); };
    const SightRay& nearest = *std::ranges::min_element(rays, {}, distance);
    if (distance(nearest) > kRayGate) continue;
    const double clear = kClearRatio * distance(nearest) + kClearMargin;
    // Another camera's ray is no rival: it may be of the same marker.
    bool rivalled = std::ranges::any_of(rays, [&](const SightRay& ray) {
      return &ray != &nearest && ray.origin == nearest.origin && distance(ray) < clear;
    });
    for (std::size_t other = 0; other < expected_.size(); ++other)
      rivalled |= other != m && distance_from(nearest, expected_[other]) < clear;
    if (rivalled) continue;
    const double depth = (expected_[m] - nearest.origin).dot(nearest.direction);
    matches.push_back({static_cast<std::size_t>(frame.stamp.index),
                       m,
                       {nearest.origin + depth * nearest.direction, nearest.direction}});
  }
  if (matches.size() == before) return {};
  directions_.assign(expected_.size(), Vec3::Zero());
  for (const RayMatch& match : std::span(matches).subspan(before)) {
    frame.markers[match.marker] = match.ray.origin;
    directions_[match.marker] = match.ray.direction;
  }
  return directions_;
}

void RayMatcher::remember(std::span<const Vec3> modelled) {
  expected_.assign(modelled.begin(), modelled.end());
  for (std::size_t m = 0; m < std::min(last_.size(), modelled.size()); ++m)
    expected_[m] += modelled[m] - last_[m];
  last_.assign(modelled.begin(), modelled.end());
}

}  // namespace sinew::inline core
