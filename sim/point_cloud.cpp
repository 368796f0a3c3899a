#include "sim/point_cloud.hpp"

#include "core/math/random.hpp"

namespace sinew::sim {
namespace {

// Covers the take with spells, each of one marker, and calls `visit(frame, marker, shift)`.
template <class Visit>
void in_spells(const MarkerTake& take, Random& random, const Visit& visit) {
  for (std::size_t f = 0; f < take.frame_count;) {
    const std::size_t end = f + 1 + static_cast<std::size_t>(random.uniform(0.02, 0.6) * take.rate);
    const std::size_t marker = random.below(take.names.size());
    const double distance = random.uniform(0.05, 0.4);
    const Vec3 shift = distance * random.direction();
    for (; f < std::min(end, take.frame_count); ++f) visit(f, marker, shift);
  }
}

}  // namespace

MarkerSet without_aliases(const MarkerSet& set) {
  MarkerSet distinct{set.name, {}, set.skeleton};
  for (const WornMarker& marker : set.markers) {
    const auto is_there = [&](const WornMarker& other) {
      return other.bone == marker.bone && other.offset == marker.offset;
    };
    if (std::ranges::none_of(distinct.markers, is_there)) distinct.markers.push_back(marker);
  }
  return distinct;
}

std::vector<PointFrame> make_cloud(std::span<MarkerTake> takes, const CloudOptions& options) {
  Random random(options.seed);
  std::vector<PointFrame> frames(takes.empty() ? 0 : takes.front().frame_count);
  for (MarkerTake& take : takes) {
    for (std::size_t i = 0; i < options.ghosts; ++i) {
      in_spells(take, random, [&](std::size_t f, std::size_t m, const Vec3& shift) {
        if (take.at(f, m)) frames[f].points.emplace_back(*take.at(f, m) + shift);
      });
    }
    for (std::size_t i = 0; i < options.hidden; ++i) {
      in_spells(take, random, [&](std::size_t f, std::size_t m, const Vec3& /*shift*/) {
        take.at(f, m).reset();
      });
    }
  }
  for (std::size_t f = 0; f < frames.size(); ++f) {
    frames[f].stamp.index = static_cast<std::int64_t>(f);
    std::vector<Vec3>& points = frames[f].points;
    for (const MarkerTake& take : takes) {
      std::ranges::copy(seen_points(take.frame(f)), std::back_inserter(points));
    }
    for (std::size_t i = points.size(); i > 1; --i)
      std::swap(points[i - 1], points[random.below(i)]);
  }
  return frames;
}

}  // namespace sinew::sim
