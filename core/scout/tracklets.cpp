#include "core/scout/tracklets.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sinew {
namespace {

// A point is looked for around where its velocity points: within noise, what an acceleration in
// m/s^2 adds, a share of its step, and its last surprise.
constexpr double kLinkNoise = 0.008;
constexpr double kLinkAcceleration = 120;
constexpr double kLinkShareOfStep = 0.25;
// In m/s: for a point that borrows a neighbour's velocity, and for one with none to borrow.
constexpr double kSpeedAgainstNeighbour = 2.5;
constexpr double kFastestBody = 11;
constexpr double kFarthestLender = 0.35;
constexpr double kWidestLink = 0.15;
// The runner-up must be this many times as far away.
constexpr double kClearLead = 1.8;
constexpr double kLongestCoastSeconds = 0.03;

struct Path {
  std::size_t tracklet = 0;
  std::int64_t frame = 0;
  Vec3 position;
  // In m/s; none until it has two points.
  std::optional<Vec3> velocity;
  double surprise_m = 0;
};

struct Forecast {
  Vec3 position;
  double radius = 0;
};

// The nearest two of some candidates.
struct NearestTwo {
  std::size_t index = 0;
  double first = std::numeric_limits<double>::infinity();
  double second = std::numeric_limits<double>::infinity();

  void offer(std::size_t candidate, double squared_distance) {
    second = std::min(second, std::max(first, squared_distance));
    if (squared_distance >= first) return;
    first = squared_distance;
    index = candidate;
  }
  bool is_clear() const { return second > square(kClearLead) * first; }
};

Forecast forecast(const Path& path, const std::vector<Path>& paths, double seconds) {
  std::optional<Vec3> velocity = path.velocity;
  double nearest = square(kFarthestLender);
  for (std::size_t i = 0; !path.velocity && i < paths.size(); ++i) {
    const double distance = (paths[i].position - path.position).squaredNorm();
    if (!paths[i].velocity || distance > nearest) continue;
    nearest = distance;
    velocity = paths[i].velocity;
  }
  const Vec3 step = seconds * velocity.value_or(Vec3::Zero());
  double radius = kLinkNoise + kLinkAcceleration * square(seconds) / 2 +
                  kLinkShareOfStep * step.norm() + path.surprise_m;
  if (!path.velocity) radius += seconds * (velocity ? kSpeedAgainstNeighbour : kFastestBody);
  return {path.position + step, std::min(radius, kWidestLink)};
}

void offer_near_points(const Forecast& expected, std::size_t path, std::span<const Vec3> points,
                       NearestTwo& nearest, std::span<NearestTwo> paths_of) {
  for (std::size_t p = 0; p < points.size(); ++p) {
    const double distance = (points[p] - expected.position).squaredNorm();
    if (distance > square(kClearLead * expected.radius)) continue;
    nearest.offer(p, distance);
    paths_of[p].offer(path, distance);
  }
}

}  // namespace

Tracklets link_points(std::span<const PointFrame> frames, double rate) {
  Tracklets tracklets;
  std::vector<Path> paths;
  for (const auto& [stamp, points] : frames) {
    const std::int64_t now = stamp.index;
    const auto age = [&](const Path& path) { return static_cast<double>(now - path.frame) / rate; };
    std::vector<Forecast> forecasts;
    std::vector<NearestTwo> points_of(paths.size());
    std::vector<NearestTwo> paths_of(points.size());
    for (std::size_t i = 0; i < paths.size(); ++i) {
      const Forecast& expected = forecasts.emplace_back(forecast(paths[i], paths, age(paths[i])));
      offer_near_points(expected, i, points, points_of[i], paths_of);
    }
    std::vector<std::size_t>& of_point = tracklets.of_point.emplace_back(points.size());
    std::vector<Path> next;
    std::vector<bool> has_heir(paths.size());
    for (std::size_t p = 0; p < points.size(); ++p) {
      const std::size_t i = paths_of[p].index;
      const bool near = std::isfinite(paths_of[p].first) && points_of[i].index == p &&
                        paths_of[p].first < square(forecasts[i].radius);
      if (near) has_heir[i] = true;
      if (near && paths_of[p].is_clear() && points_of[i].is_clear()) {
        next.push_back({paths[i].tracklet, now, points[p],
                        (points[p] - paths[i].position) / age(paths[i]),
                        paths[i].velocity ? std::sqrt(paths_of[p].first) : 0});
      } else {
        next.push_back({tracklets.count++, now, points[p]});
      }
      of_point[p] = next.back().tracklet;
    }
    for (std::size_t i = 0; i < paths.size(); ++i) {
      if (!has_heir[i] && paths[i].velocity && age(paths[i]) < kLongestCoastSeconds)
        next.push_back(paths[i]);
    }
    paths = std::move(next);
  }
  return tracklets;
}

}  // namespace sinew
