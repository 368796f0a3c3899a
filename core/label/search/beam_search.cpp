#include "core/label/search/beam_search.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace sinew::inline core {
namespace {

// Costs are negative logs of likelihood, against a point that is there by chance. A label that
// costs this much more than none at all is not followed up.
constexpr double kHopeless = 3;
// Nor is a partial answer that is this far behind the best.
constexpr double kFarBehind = 22;
// Three distances fix a point, so further ones can only speak against it.
constexpr std::size_t kFixingLinks = 3;
constexpr std::size_t kCheckedLinks = 8;
constexpr std::size_t kCheckedSides = 2;
constexpr double kSlacksToReject = 4;
constexpr std::size_t kWideSteps = 10;

// Quadratic and then linear, since skin and odd poses have long tails.
inline float cost_outside(float value, float low, float high, float slack) {
  const float excess = std::max({low - value, value - high, 0.0F}) / slack;
  const float near = std::min(excess, 2.0F);
  return near * (excess - near / 2);
}

}  // namespace

void BeamSearch::begin(const MarkerGraph& graph, std::span<const Vec3> points, const Labels& pinned,
                       std::span<const PointIndex> free, const MarkerList& order,
                       const BeamOptions& options) {
  graph_ = &graph;
  order_ = &order;
  options_ = options;
  labelled_ = 0;
  free_count_ = free.size();
  sources_.assign(free.begin(), free.end());
  placed_.resize(graph.size());
  for (std::size_t m = 0; m < graph.size(); ++m) placed_[m] = pinned[m] != kNoPoint ? 1 : 0;
  for (const std::size_t m : order) placed_[m] = 0;
  rows_.assign(graph.size(), kNoPoint);
  for (std::size_t m = 0; m < graph.size(); ++m) {
    if (placed_[m] == 0) continue;
    rows_[m] = static_cast<Slot>(sources_.size());
    sources_.push_back(pinned[m]);
  }
  places_.clear();
  for (const PointIndex point : sources_) places_.push_back({lanes::load(points[point]), false});
  distances_.resize(std::max(distances_.size(), sources_.size() * free_count_));
  candidates_.resize(free_count_);
  costs_.assign(1, 0);
}

const float* BeamSearch::distances_from(Slot slot) {
  float* distances = distances_.data() + slot * free_count_;
  if (std::exchange(places_[slot].measured, true)) return distances;
  for (std::size_t other = 0; other < free_count_; ++other) {
    const lanes::Vector between = places_[other].at - places_[slot].at;
    distances[other] = std::sqrt(lanes::dot(between, between));
  }
  work_ += 0.002 * static_cast<double>(free_count_);
  return distances;
}

Work BeamSearch::step() {
  const std::size_t marker = (*order_)[labelled_];
  const std::size_t width = labelled_ < kWideSteps ? options_.first_width : options_.width;
  const auto is_placed = [&](std::size_t other) { return placed_[other] != 0; };
  links_.clear();
  sides_.clear();
  for (const MarkerGraph::Link& link : graph_->links(marker)) {
    if (is_placed(link.other)) links_.push_back(&link);
  }
  for (const MarkerGraph::Side& side : graph_->sides(marker)) {
    if (std::ranges::all_of(side.plane, is_placed)) sides_.push_back(&side);
  }
  work_ = 0.4;
  branches_.clear();
  cutoff_ = std::numeric_limits<float>::infinity();
  for (std::size_t parent = 0; parent < costs_.size(); ++parent) {
    branch(parent);
    if (branches_.size() > 2 * width) keep_best(width);
  }
  keep_best(width);
  std::ranges::stable_sort(branches_, std::less<>());
  next_rows_.clear();
  costs_.clear();
  for (const auto& [cost, parent, slot] : branches_) {
    if (cost > branches_.front().cost + kFarBehind) break;
    next_rows_.insert(next_rows_.end(), row(parent).begin(), row(parent).end());
    next_rows_[costs_.size() * graph_->size() + marker] = slot;
    costs_.push_back(cost);
  }
  rows_.swap(next_rows_);
  placed_[marker] = 1;
  ++labelled_;
  return work_ + 0.1 * static_cast<double>(costs_.size());
}

void BeamSearch::keep_best(std::size_t width) {
  if (branches_.size() <= width) return;
  const auto end = branches_.begin() + static_cast<std::ptrdiff_t>(width);
  std::nth_element(branches_.begin(), end, branches_.end());
  cutoff_ = end->cost;
  branches_.erase(end, branches_.end());
}

// The free points that are at about the right distance from the first two anchors.
std::span<const BeamSearch::Slot> BeamSearch::candidates(std::span<const Anchor> anchors) {
  std::size_t count = free_count_;
  std::iota(candidates_.begin(), candidates_.end(), 0);
  for (const auto& [link, distances] : anchors.first(std::min<std::size_t>(2, anchors.size()))) {
    const float middle = (link->nearest_m + link->farthest_m) / 2;
    const auto reach =
        static_cast<float>(link->farthest_m - middle + kSlacksToReject * link->slack_m);
    for (const Slot slot : std::span(candidates_).first(std::exchange(count, 0))) {
      candidates_[count] = slot;
      count += std::abs(distances[slot] - middle) < reach ? 1 : 0;
    }
  }
  work_ += 0.06 + 0.0015 * static_cast<double>(free_count_) + 0.04 * static_cast<double>(count);
  return std::span(candidates_).first(count);
}

void BeamSearch::branch(std::size_t parent) {
  const std::span<const Slot> labels = row(parent);
  const auto add = [&](float cost, Slot slot) {
    if (cost < cutoff_) branches_.push_back({cost, static_cast<std::uint16_t>(parent), slot});
  };
  std::array<Anchor, kCheckedLinks> anchors;
  std::size_t count = 0;
  float least = costs_[parent];
  for (const MarkerGraph::Link* link : links_) {
    if (labels[link->other] == kNoPoint) continue;
    if (count < kFixingLinks) least -= link->evidence;
    anchors[count++] = {link, distances_from(labels[link->other])};
    if (count == kCheckedLinks) break;
  }
  if (least >= cutoff_) return;
  add(costs_[parent] + options_.hidden_cost, kNoPoint);
  const float most =
      std::min(cutoff_, static_cast<float>(costs_[parent] + options_.hidden_cost + kHopeless));
  for (const Slot slot : candidates(std::span(anchors).first(count))) {
    float cost = least;
    for (std::size_t i = 0; i < count && cost < most; ++i) {
      const auto& [link, distances] = anchors[i];
      cost += cost_outside(distances[slot], link->nearest_m, link->farthest_m, link->slack_m) *
              (i < kFixingLinks ? 1 : 0.5F);
    }
    if (cost >= most) continue;
    // Counted in the labels' own width, which lets the loop be vectorised.
    Slot uses = 0;
    for (const Slot label : labels) uses = static_cast<Slot>(uses + (label == slot ? 1 : 0));
    if (uses > 0) continue;
    cost += side_cost(labels, slot);
    if (cost < most) add(cost, slot);
  }
}

float BeamSearch::side_cost(std::span<const Slot> labels, Slot slot) const {
  float cost = 0;
  std::size_t checked = 0;
  for (const MarkerGraph::Side* side : sides_) {
    const Slot a = labels[side->plane[0]];
    const Slot b = labels[side->plane[1]];
    const Slot c = labels[side->plane[2]];
    if (std::min({a, b, c}) == kNoPoint) continue;
    const float height =
        height_above(places_[slot].at, places_[a].at, places_[b].at, places_[c].at);
    cost += cost_outside(height, side->lowest_m, side->highest_m, side->slack_m);
    if (++checked == kCheckedSides) break;
  }
  return cost;
}

std::span<const Labels> BeamSearch::answers() {
  chosen_.clear();
  for (std::size_t i = 0; i < costs_.size() && chosen_.size() < options_.answers; ++i) {
    if (costs_[i] > costs_[0] + options_.margin) break;
    const auto is_like = [&](std::size_t better) {
      return std::inner_product(row(i).begin(), row(i).end(), row(better).begin(), std::size_t{0},
                                std::plus(), std::not_equal_to()) < options_.difference;
    };
    if (std::ranges::none_of(chosen_, is_like)) chosen_.push_back(i);
  }
  answers_.resize(std::max(answers_.size(), chosen_.size()));
  for (std::size_t i = 0; i < chosen_.size(); ++i) {
    answers_[i].clear();
    for (const Slot slot : row(chosen_[i])) {
      answers_[i].push_back(slot == kNoPoint ? kNoPoint : sources_[slot]);
    }
  }
  return std::span(answers_).first(chosen_.size());
}

}  // namespace sinew::inline core
