#include "core/label/beam_search.hpp"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <tuple>

namespace sinew {
namespace {

// Costs are negative logs of likelihood, against a point that is there by chance.
constexpr float kHiddenCost = 1.5F;
// A label that costs this much more than none at all is not followed up.
constexpr float kHopeless = 2.5F;
// Three distances fix a point, so further ones can only speak against it.
constexpr std::size_t kFixingLinks = 3;
constexpr std::size_t kCheckedLinks = 8;
constexpr std::size_t kCheckedSides = 2;

using PointIndex = std::int16_t;
constexpr PointIndex kNoPoint = -1;

// Quadratic and then linear, since skin and odd poses have long tails.
inline float cost_outside(float value, float low, float high, float slack) {
  const float excess = std::abs(value - std::clamp(value, low, high)) / slack;
  return excess < 2 ? excess * excess / 2 : 2 * excess - 2;
}

class Beam {
 public:
  Beam(const MarkerGraph& graph, std::span<const Vec3> points, const Labels& pinned,
       const MarkerList& order)
      : graph_(graph), points_(points), distances_(points.size()), free_(points.size()) {
    for (const auto& label : pinned)
      rows_.push_back(label ? static_cast<PointIndex>(*label) : kNoPoint);
    for (const std::size_t marker : order) rows_[marker] = kNoPoint;
    std::iota(free_.begin(), free_.end(), 0);
    for (const PointIndex point : rows_) std::erase(free_, point);
  }

  void label(std::size_t marker, std::size_t width) {
    steps_.clear();
    for (std::size_t parent = 0; parent < costs_.size(); ++parent) branch(parent, marker);
    const auto kept = steps_.begin() + static_cast<std::ptrdiff_t>(std::min(width, steps_.size()));
    std::nth_element(steps_.begin(), kept, steps_.end());
    std::sort(steps_.begin(), kept);
    steps_.erase(kept, steps_.end());
    next_rows_.clear();
    costs_.clear();
    for (const auto& [cost, parent, point] : steps_) {
      next_rows_.insert(next_rows_.end(), row(parent).begin(), row(parent).end());
      next_rows_[costs_.size() * graph_.size() + marker] = point;
      costs_.push_back(cost);
    }
    rows_.swap(next_rows_);
  }

  std::vector<Labels> answers(const BeamOptions& options) const {
    std::vector<std::size_t> chosen;
    for (std::size_t i = 0; i < costs_.size() && chosen.size() < options.answers; ++i) {
      if (costs_[i] > costs_[0] + options.margin) break;
      const auto is_like = [&](std::size_t better) {
        return std::inner_product(row(i).begin(), row(i).end(), row(better).begin(), std::size_t{0},
                                  std::plus(), std::not_equal_to()) < options.difference;
      };
      if (std::ranges::none_of(chosen, is_like)) chosen.push_back(i);
    }
    std::vector<Labels> found;
    for (const std::size_t i : chosen) {
      Labels& labels = found.emplace_back(graph_.size());
      for (std::size_t m = 0; m < labels.size(); ++m) {
        if (row(i)[m] != kNoPoint) labels[m] = row(i)[m];
      }
    }
    return found;
  }

 private:
  struct Anchor {
    const MarkerGraph::Link* link;
    // From the linked marker's point to every point.
    const float* distances;
    float slack;
  };

  std::span<const PointIndex> row(std::size_t answer) const {
    return std::span(rows_).subspan(answer * graph_.size(), graph_.size());
  }

  const float* distances_from(PointIndex point) {
    std::vector<float>& distances = distances_[point];
    if (distances.empty()) {
      distances.reserve(points_.size());
      for (const Vec3& other : points_) {
        distances.push_back(static_cast<float>((other - points_[point]).norm()));
      }
    }
    return distances.data();
  }

  void branch(std::size_t parent, std::size_t marker) {
    const std::span<const PointIndex> labels = row(parent);
    float evidence = 0;
    anchors_.clear();
    for (const MarkerGraph::Link& link : graph_.links(marker)) {
      if (labels[link.other] == kNoPoint) continue;
      if (anchors_.size() < kFixingLinks) evidence += link.evidence;
      const float slack = MarkerGraph::kSlack + 0.12F * (link.farthest_m - link.nearest_m);
      anchors_.push_back({&link, distances_from(labels[link.other]), slack});
      if (anchors_.size() == kCheckedLinks) break;
    }
    steps_.emplace_back(costs_[parent] + kHiddenCost, parent, kNoPoint);
    constexpr float kMostCost = kHiddenCost + kHopeless;
    for (const PointIndex point : free_) {
      float cost = -evidence;
      for (std::size_t i = 0; i < anchors_.size() && cost < kMostCost; ++i) {
        const auto& [link, distances, slack] = anchors_[i];
        cost += cost_outside(distances[point], link->nearest_m, link->farthest_m, slack) *
                (i < kFixingLinks ? 1 : 0.5F);
      }
      if (cost >= kMostCost || std::ranges::find(labels, point) != labels.end()) continue;
      cost += side_cost(labels, marker, point);
      if (cost < kMostCost) steps_.emplace_back(costs_[parent] + cost, parent, point);
    }
  }

  float side_cost(std::span<const PointIndex> labels, std::size_t marker, PointIndex point) const {
    float cost = 0;
    std::size_t checked = 0;
    for (const auto& [plane, lowest, highest] : graph_.sides(marker)) {
      const std::array corners{labels[plane[0]], labels[plane[1]], labels[plane[2]]};
      if (std::ranges::min(corners) == kNoPoint) continue;
      const auto height = static_cast<float>(height_above(
          points_[point], points_[corners[0]], points_[corners[1]], points_[corners[2]]));
      cost += cost_outside(height, lowest, highest,
                           2 * MarkerGraph::kSlack + 0.15F * (highest - lowest));
      if (++checked == kCheckedSides) break;
    }
    return cost;
  }

  const MarkerGraph& graph_;
  std::span<const Vec3> points_;
  std::vector<std::vector<float>> distances_;
  // The points that no pinned marker has.
  std::vector<PointIndex> free_;
  // The partial answers, best first: a row of labels and a cost each.
  std::vector<PointIndex> rows_, next_rows_;
  std::vector<float> costs_{0};
  // Ways to go on: the cost, the answer that it extends, and the point for the next marker.
  std::vector<std::tuple<float, std::size_t, PointIndex>> steps_;
  std::vector<Anchor> anchors_;
};

}  // namespace

std::vector<Labels> beam_search(const MarkerGraph& graph, std::span<const Vec3> points,
                                const Labels& pinned, const MarkerList& order,
                                const BeamOptions& options) {
  if (points.size() > kMostSearchedPoints) return {};
  Beam beam(graph, points, pinned, order);
  for (const std::size_t marker : order) beam.label(marker, options.width);
  return beam.answers(options);
}

}  // namespace sinew
