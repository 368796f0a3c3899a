#include "core/label/body_search.hpp"

#include <algorithm>
#include <numeric>

#include "core/label/beam_search.hpp"

namespace sinew {
namespace {

constexpr BeamOptions kBodyBeam{.width = 600, .answers = 3, .difference = 8};
constexpr BeamOptions kPartBeam{.width = 16, .answers = 3, .margin = 1.5F};
// A body is found when this share of its markers have points, at no more than this mean cost.
constexpr double kFoundShare = 0.6;
constexpr double kFoundCost = 1.6;
// Labels that have been followed from frame to frame yield only to others that are this much
// better.
constexpr double kClearlyBetter = 1.5;
// A part whose labelled markers cost more than this on average may be posed the wrong way round.
constexpr double kStrainedCost = 1.5;
// A marker that costs more than this makes a second pose worth trying.
constexpr double kOddCost = 2.5;
constexpr std::size_t kMostUrgentParts = 3;

double mean_named_cost(const BodyMatch& match, const MarkerList& markers) {
  double sum = 0;
  double count = 0;
  for (const std::size_t m : markers) {
    sum += match.labels[m] ? match.costs[m] : 0;
    count += match.labels[m] ? 1 : 0;
  }
  return sum / std::max(count, 1.0);
}

}  // namespace

BodySearch::BodySearch(const Actor& actor) : matcher_(actor), graph_(actor) {
  for (const std::string_view bone : {"Hips", "Spine1", "Head"}) {
    MarkerList all(actor.markers.size());
    std::iota(all.begin(), all.end(), 0);
    std::ranges::stable_partition(
        all, [&](std::size_t m) { return actor.skeleton[actor.markers[m].bone].name == bone; });
    whole_orders_.push_back(graph_.search_order(std::move(all)));
  }
  for (const std::string_view root :
       {"LeftShoulder", "RightShoulder", "LeftUpLeg", "RightUpLeg", "Neck"}) {
    add_part({root});
  }
  add_part({"Hips", "Spine", "Spine1", "LeftShoulder", "RightShoulder"}, false);
  // Limbs that touch can take each other's points, and then neither can be mended alone.
  add_part({"LeftUpLeg", "RightUpLeg"});
  add_part({"LeftArm", "RightArm"});
}

void BodySearch::add_part(std::initializer_list<std::string_view> roots, bool with_all_below) {
  const Actor& actor = matcher_.actor();
  Part part;
  for (const std::string_view name : roots) {
    const std::optional<JointIndex> root = actor.skeleton.find(name);
    for (JointIndex j = 0; root && j < actor.skeleton.size(); ++j) {
      if (with_all_below ? actor.skeleton.is_below(j, *root) : j == *root) part.joints.push_back(j);
    }
  }
  for (std::size_t m = 0; m < actor.markers.size(); ++m) {
    if (std::ranges::count(part.joints, actor.markers[m].bone) > 0) part.order.push_back(m);
  }
  if (part.order.empty()) return;
  part.order = graph_.search_order(std::move(part.order));
  parts_.push_back(std::move(part));
}

std::optional<BodyMatch> BodySearch::find_body(std::span<const Vec3> points) {
  const std::size_t enough = fewest_points();
  if (points.size() < enough) return std::nullopt;
  const MarkerList& order = whole_orders_[body_searches_++ % whole_orders_.size()];
  std::optional<BodyMatch> best;
  for (Labels& labels : beam_search(graph_, points, Labels(graph_.size()), order, kBodyBeam)) {
    BodyMatch match{.labels = std::move(labels)};
    if (match.named() < enough) continue;
    matcher_.find_pose(points, match);
    matcher_.settle(points, match);
    if (!best || match.cost() < best->cost()) best = std::move(match);
  }
  return best && regain_body(points, *best) ? best : std::nullopt;
}

std::size_t BodySearch::fewest_points() const {
  return static_cast<std::size_t>(kFoundShare * static_cast<double>(graph_.size()));
}

bool BodySearch::regain_body(std::span<const Vec3> points, BodyMatch& match) {
  for (const Part& part : parts_) {
    if (auto better = improve(part, points, match)) match = std::move(*better);
  }
  return match.named() >= fewest_points() &&
         mean_named_cost(match, whole_orders_.front()) <= kFoundCost;
}

void BodySearch::mend_parts(std::span<const Vec3> points, const Labels& before, BodyMatch& match) {
  std::size_t urgent = 0;
  for (Part& part : parts_) {
    const bool lost = std::ranges::any_of(part.order, [&](std::size_t m) {
      return before[m] && (!match.labels[m] || match.costs[m] > kNoPointCost);
    });
    if (lost && urgent++ < kMostUrgentParts) mend(part, points, match);
  }
  if (!parts_.empty()) mend(parts_[part_searches_++ % parts_.size()], points, match);
}

void BodySearch::mend(Part& part, std::span<const Vec3> points, BodyMatch& match) {
  std::optional<BodyMatch> better = improve(part, points, match);
  part.doubt = better ? part.doubt + match.cost() - better->cost() : 0;
  if (part.doubt < kClearlyBetter) return;
  part.doubt = 0;
  match = std::move(*better);
}

std::optional<BodyMatch> BodySearch::improve(const Part& part, std::span<const Vec3> points,
                                             const BodyMatch& match) {
  const bool strained = mean_named_cost(match, part.order) > kStrainedCost;
  double to_beat = match.cost();
  std::optional<BodyMatch> best;
  for (Labels& labels : beam_search(graph_, points, match.labels, part.order, kPartBeam)) {
    if (labels == match.labels && !strained) continue;
    BodyMatch trial = try_labels(part, points, match, std::move(labels));
    if (trial.cost() >= to_beat || (trial.labels == match.labels && !strained)) continue;
    to_beat = trial.cost();
    best = std::move(trial);
  }
  return best;
}

BodyMatch BodySearch::try_labels(const Part& part, std::span<const Vec3> points,
                                 const BodyMatch& from, Labels labels) {
  BodyMatch trial{.labels = std::move(labels), .pose = from.pose};
  matcher_.reach(points, trial);
  const auto is_odd = [&](std::size_t m) { return trial.labels[m] && trial.costs[m] > kOddCost; };
  const bool is_limb = part.joints.front() != 0;
  if (is_limb && std::ranges::any_of(part.order, is_odd)) {
    // The limb may be caught against a joint limit, so it gets a second try from elsewhere.
    BodyMatch second{.labels = trial.labels, .pose = from.pose};
    for (const JointIndex j : part.joints) {
      second.pose.rotations[j] =
          Quat::Identity().slerp(0.5, likely_rotation(matcher_.actor().skeleton[j], random_));
    }
    matcher_.reach(points, second);
    if (second.cost() < trial.cost()) trial = std::move(second);
  }
  matcher_.settle(points, trial);
  return trial;
}

}  // namespace sinew
