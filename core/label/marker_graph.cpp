#include "core/label/marker_graph.hpp"

#include <algorithm>
#include <cmath>

namespace sinew {
namespace {

constexpr std::size_t kSampledPoses = 200;
// The share of the sampled poses that a range leaves out at each end.
constexpr double kRangeTail = 0.025;
// Points at random are spread over about this range of distances from a marker.
constexpr float kChanceRange = 0.45F;
constexpr std::size_t kMostLinks = 32;
// Planes are made of a marker's this many tightest links.
constexpr std::size_t kPlaneCorners = 8;
// A joint at least this stiff belongs to the trunk, and seldom nears its limits.
constexpr double kTrunkStiffness = 1e-4;

using SampledPoses = std::vector<std::vector<Vec3>>;

SampledPoses sample_poses(const Actor& actor) {
  Random random(1);
  SampledPoses poses;
  Pose pose = rest_pose(actor.skeleton);
  while (poses.size() < kSampledPoses) {
    for (JointIndex j = 1; j < actor.skeleton.size(); ++j) {
      pose.rotations[j] = likely_rotation(actor.skeleton[j], random);
    }
    poses.push_back(marker_positions(actor, pose));
  }
  return poses;
}

template <typename Measure>
std::pair<float, float> usual_range(const SampledPoses& poses, const Measure& measure) {
  std::array<float, kSampledPoses> values{};
  std::ranges::transform(poses, values.begin(), measure);
  std::ranges::sort(values);
  constexpr auto kLeftOut = static_cast<std::size_t>(kRangeTail * kSampledPoses);
  return {values[kLeftOut], values[kSampledPoses - 1 - kLeftOut]};
}

std::vector<MarkerGraph::Link> find_links(const SampledPoses& poses, std::size_t marker) {
  std::vector<MarkerGraph::Link> links;
  for (std::size_t other = 0; other < poses[0].size(); ++other) {
    if (other == marker) continue;
    const auto [nearest, farthest] =
        usual_range(poses, [&](const auto& at) { return (at[marker] - at[other]).norm(); });
    const float width = farthest - nearest + 2.5F * MarkerGraph::kSlack;
    links.push_back({other, nearest, farthest, std::max(0.0F, std::log(kChanceRange / width))});
  }
  std::ranges::stable_sort(links, {}, [](const MarkerGraph::Link& link) {
    return link.farthest_m - 0.97F * link.nearest_m;
  });
  links.resize(std::min(links.size(), kMostLinks));
  return links;
}

std::vector<MarkerGraph::Side> find_sides(const SampledPoses& poses, std::size_t marker,
                                          const std::vector<MarkerGraph::Link>& links) {
  std::vector<MarkerGraph::Side> sides;
  for (std::size_t k = 2; k < std::min(links.size(), kPlaneCorners); ++k) {
    for (std::size_t j = 1; j < k; ++j) {
      for (std::size_t i = 0; i < j; ++i) {
        const std::array plane{links[i].other, links[j].other, links[k].other};
        const auto [lowest, highest] = usual_range(poses, [&](const auto& at) {
          return height_above(at[marker], at[plane[0]], at[plane[1]], at[plane[2]]);
        });
        if (lowest * highest > 0) sides.push_back({plane, lowest, highest});
      }
    }
  }
  std::ranges::stable_sort(sides, std::greater(), [](const MarkerGraph::Side& side) {
    return std::min(std::abs(side.lowest_m), std::abs(side.highest_m));
  });
  return sides;
}

}  // namespace

MarkerGraph::MarkerGraph(const Actor& actor) {
  const SampledPoses poses = sample_poses(actor);
  for (std::size_t m = 0; m < actor.markers.size(); ++m) {
    links_.push_back(find_links(poses, m));
    sides_.push_back(find_sides(poses, m, links_.back()));
  }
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

double height_above(const Vec3& point, const Vec3& a, const Vec3& b, const Vec3& c) {
  const Vec3 normal = (b - a).cross(c - a);
  // A sliver has no plane to speak of, so its heights shrink toward zero.
  constexpr double kSliverArea = 0.003;
  return normal.dot(point - a) / (normal.norm() + kSliverArea);
}

Quat likely_rotation(const Joint& joint, Random& random) {
  if (joint.kind == JointKind::kFixed) return Quat::Identity();
  if (joint.kind == JointKind::kHinge) {
    return joint.limits.at(std::sin(random.uniform(-kPi, kPi)), 0, 0);
  }
  const double spread = joint.stiffness >= kTrunkStiffness ? 0.22 : 0.45;
  const Vec3 share = random.normal3(spread).cwiseMax(-1).cwiseMin(1);
  return joint.limits.at(share[0], share[1], share[2]);
}

}  // namespace sinew
