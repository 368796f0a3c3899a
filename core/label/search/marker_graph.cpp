#include "core/label/search/marker_graph.hpp"

#include <algorithm>

#include "core/math/random.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kSampledPoses = 128;
// A range reaches this many standard deviations from its mean, or as far as the samples do.
constexpr double kRangeDeviations = 2.2;
constexpr double kSkinSlack = 0.0085;
constexpr double kSlackPerRoughness = 0.7;
// Points at random are spread over about this range of distances from a marker.
constexpr float kChanceRange = 0.45F;
constexpr std::size_t kMostLinks = 32;
constexpr double kAllowedSlacks = 3;
constexpr std::size_t kAllowingLinks = 3;
// Planes are made of a marker's this many tightest links.
constexpr std::size_t kPlaneCorners = 8;
// A joint at least this stiff belongs to the trunk, and seldom nears its limits.
constexpr double kTrunkStiffness = 1e-4;

// Where one marker is in each sampled pose.
struct SampledPlaces {
  lanes::Vector in[kSampledPoses];  // NOLINT(modernize-avoid-c-arrays): keeps the vector type.
};

Quat likely_rotation(const Joint& joint, Random& random) {
  if (joint.kind == JointKind::kFixed) return Quat::Identity();
  if (joint.kind == JointKind::kHinge) {
    return joint.limits.at(std::sin(random.uniform(-kPi, kPi)), 0, 0);
  }
  const double spread = joint.stiffness >= kTrunkStiffness ? 0.22 : 0.45;
  const Vec3 share = random.normal3(spread).cwiseMax(-1).cwiseMin(1);
  return joint.limits.at(share[0], share[1], share[2]);
}

std::vector<SampledPlaces> sample_places(const Actor& actor) {
  Random random(1);
  std::vector<SampledPlaces> places(actor.markers.size());
  Pose pose = rest_pose(actor.skeleton);
  for (std::size_t sample = 0; sample < kSampledPoses; ++sample) {
    for (JointIndex j = 1; j < actor.skeleton.size(); ++j) {
      pose.rotations[j] = likely_rotation(actor.skeleton[j], random);
    }
    const std::vector<Vec3> markers = marker_positions(actor, pose);
    for (std::size_t m = 0; m < markers.size(); ++m) places[m].in[sample] = lanes::load(markers[m]);
  }
  return places;
}

template <typename Measure>
std::pair<float, float> usual_range(const Measure& measure) {
  Eigen::Array<float, kSampledPoses, 1> values;
  for (Eigen::Index i = 0; i < values.size(); ++i) values[i] = measure(i);
  const float mean = values.mean();
  const auto reach =
      static_cast<float>(kRangeDeviations * std::sqrt((values - mean).square().mean()));
  return {std::max(values.minCoeff(), mean - reach), std::min(values.maxCoeff(), mean + reach)};
}

std::vector<MarkerGraph::Link> find_links(const std::vector<SampledPlaces>& places,
                                          std::size_t marker, float slack) {
  std::vector<MarkerGraph::Link> links;
  for (std::size_t other = 0; other < places.size(); ++other) {
    if (other == marker) continue;
    const auto [nearest, farthest] = usual_range([&](Eigen::Index i) {
      const lanes::Vector between = places[marker].in[i] - places[other].in[i];
      return std::sqrt(lanes::dot(between, between));
    });
    const float width = farthest - nearest;
    links.push_back({other, nearest, farthest, slack + 0.12F * width,
                     std::max(0.0F, std::log(kChanceRange / (width + 2.5F * slack)))});
  }
  std::ranges::stable_sort(links, {}, [](const MarkerGraph::Link& link) {
    return link.farthest_m - 0.97F * link.nearest_m;
  });
  links.resize(std::min(links.size(), kMostLinks));
  return links;
}

std::vector<MarkerGraph::Side> find_sides(const std::vector<SampledPlaces>& places,
                                          std::size_t marker,
                                          const std::vector<MarkerGraph::Link>& links,
                                          float slack) {
  std::vector<MarkerGraph::Side> sides;
  for (std::size_t k = 2; k < std::min(links.size(), kPlaneCorners); ++k) {
    for (std::size_t j = 1; j < k; ++j) {
      for (std::size_t i = 0; i < j; ++i) {
        const std::array plane{links[i].other, links[j].other, links[k].other};
        const auto [lowest, highest] = usual_range([&](Eigen::Index sample) {
          return height_above(places[marker].in[sample], places[plane[0]].in[sample],
                              places[plane[1]].in[sample], places[plane[2]].in[sample]);
        });
        if (lowest * highest <= 0) continue;
        sides.push_back({plane, lowest, highest, 2 * slack + 0.15F * (highest - lowest)});
      }
    }
  }
  std::ranges::stable_sort(sides, std::greater(), [](const MarkerGraph::Side& side) {
    return std::min(std::abs(side.lowest_m), std::abs(side.highest_m));
  });
  return sides;
}

}  // namespace

MarkerGraph::MarkerGraph(const Actor& actor, double roughness_m) {
  const std::vector<SampledPlaces> places = sample_places(actor);
  const auto slack = static_cast<float>(std::hypot(kSkinSlack, kSlackPerRoughness * roughness_m));
  for (std::size_t m = 0; m < actor.markers.size(); ++m) {
    links_.push_back(find_links(places, m, slack));
    sides_.push_back(find_sides(places, m, links_.back(), slack));
  }
}

bool MarkerGraph::allows(std::size_t marker, const Vec3& place, std::span<const Vec3> points,
                         const Labels& labels) const {
  std::size_t checked = 0;
  for (const Link& link : links_[marker]) {
    if (labels[link.other] == kNoPoint) continue;
    const double distance = (place - points[labels[link.other]]).norm();
    const double outside = std::max(link.nearest_m - distance, distance - link.farthest_m);
    if (outside > kAllowedSlacks * link.slack_m) return false;
    if (++checked == kAllowingLinks) break;
  }
  return true;
}

double MarkerGraph::evidence(std::size_t marker, const Labels& labels) const {
  double sum = 0;
  std::size_t counted = 0;
  for (const Link& link : links_[marker]) {
    if (labels[link.other] != kNoPoint && counted++ < kAllowingLinks) sum += link.evidence;
  }
  return sum;
}

MarkerList MarkerGraph::search_order(MarkerList markers) const {
  std::vector<char> placed(size(), 1);
  for (const std::size_t m : markers) placed[m] = 0;
  const auto tie = [&](std::size_t marker) {
    float evidence = 0;
    int counted = 0;
    for (const Link& link : links_[marker]) {
      if (placed[link.other] != 0 && counted++ < 4) evidence += link.evidence;
    }
    return evidence;
  };
  for (auto next = markers.begin(); next != markers.end(); ++next) {
    std::iter_swap(next, std::ranges::max_element(next, markers.end(), {}, tie));
    placed[*next] = 1;
  }
  return markers;
}

}  // namespace sinew::inline core
