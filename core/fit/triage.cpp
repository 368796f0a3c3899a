#include "core/fit/triage.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/fit/name_clues.hpp"
#include "core/fit/pair_distances.hpp"
#include "core/math/statistics.hpp"

namespace sinew::inline core {
namespace {

// A group this large is a body of its own, however near another it stays.
constexpr std::size_t kWholeBodyMarkers = 24;
// A group moves like a body if some two of its markers vary in distance by this much.
constexpr double kLeastArticulation = 0.03;
constexpr double kLongestLimbReach = 0.65;
constexpr double kCopyDistance = 0.002;
// 200 degrees, read as millimetres.
constexpr double kLargestAngle = 0.2;
constexpr int kMostOnTwoFeet = 16;

// Whether two markers keep about the distance of two places on one limb.
bool linked(const Spread& distance, double fewest_frames) {
  return distance.count() >= fewest_frames && distance.mean() < 0.65 &&
         distance.deviation() < 0.015 + 0.07 * distance.mean();
}

std::vector<std::vector<std::size_t>> linked_groups(const PairDistances& distances,
                                                    const std::vector<std::size_t>& members,
                                                    double fewest_frames) {
  std::vector<std::vector<std::size_t>> groups;
  std::vector<std::size_t> left = members;
  while (!left.empty()) {
    std::vector<std::size_t> group{left.back()};
    left.pop_back();
    for (std::size_t i = 0; i < group.size(); ++i) {
      const std::size_t from = group[i];
      const auto joins = std::ranges::stable_partition(
          left, [&](std::size_t m) { return !linked(distances(from, m), fewest_frames); });
      group.insert(group.end(), joins.begin(), joins.end());
      left.erase(joins.begin(), joins.end());
    }
    std::ranges::sort(group);
    groups.push_back(group);
  }
  std::ranges::sort(groups);
  return groups;
}

bool is_large(const std::vector<std::size_t>& group) { return group.size() >= kWholeBodyMarkers; }

// With no marker at a joint, the limb beyond it is a group of its own, though it never gets far.
void join_loose_limbs(const PairDistances& distances,
                      std::vector<std::vector<std::size_t>>& groups) {
  const auto reach = [&](const std::vector<std::size_t>& limb,
                         const std::vector<std::size_t>& body) {
    double least = kLongestLimbReach;
    if (&limb == &body || is_large(limb) || body.size() < limb.size()) return least;
    for (const std::size_t a : limb) {
      for (const std::size_t b : body) {
        if (distances(a, b).count() > 0)
          least = std::min(least, distances(a, b).mean() + 3 * distances(a, b).deviation());
      }
    }
    return least;
  };
  // Again, for a foot beyond a loose shank.
  for (int pass = 0; pass < 3; ++pass) {
    for (auto& limb : groups) {
      auto& body = *std::ranges::min_element(groups, {},
                                             [&](const auto& group) { return reach(limb, group); });
      if (reach(limb, body) >= kLongestLimbReach) continue;
      body.insert(body.end(), limb.begin(), limb.end());
      std::ranges::sort(body);
      limb.clear();
    }
  }
}

// Angles, forces and powers that are stored as points: they have a coordinate that is always zero,
// or they crowd round the origin in greater numbers than the markers of a foot.
std::vector<bool> find_model_outputs(const MarkerTake& samples) {
  std::vector<Vec3> extents(samples.names.size(), Vec3::Zero());
  for (std::size_t i = 0; i < samples.samples.size(); ++i) {
    Vec3& extent = extents[i % extents.size()];
    if (const Sample& sample = samples.samples[i]) extent = extent.cwiseMax(sample->cwiseAbs());
  }
  const auto at_origin = [](const Vec3& extent) {
    return extent.maxCoeff() > 0 && extent.maxCoeff() < kLargestAngle;
  };
  const bool crowd = std::ranges::count_if(extents, at_origin) > kMostOnTwoFeet;
  std::vector<bool> outputs;
  outputs.reserve(extents.size());
  for (const Vec3& extent : extents)
    outputs.push_back((crowd && at_origin(extent)) ||
                      (extent.minCoeff() == 0 && extent.maxCoeff() > 0));
  return outputs;
}

bool moves_like_body(const PairDistances& distances, const std::vector<std::size_t>& group) {
  return std::ranges::any_of(group, [&](std::size_t a) {
    return std::ranges::any_of(
        group, [&](std::size_t b) { return distances(a, b).deviation() > kLeastArticulation; });
  });
}

std::size_t count_named_places(std::span<const MarkerClue> clues,
                               const std::vector<std::size_t>& group) {
  return std::ranges::count_if(group, [&](std::size_t m) { return clues[m].names_segment(); });
}

// A limb whose markers are few or often hidden may keep its distance from none of the body's. Its
// names still give it away, if they are for places that the body has no other marker on.
void join_named_limbs(std::span<const MarkerClue> clues,
                      std::vector<std::vector<std::size_t>>& groups) {
  if (groups.empty()) return;
  auto& body = *std::ranges::max_element(
      groups, {}, [&](const auto& group) { return count_named_places(clues, group); });
  const auto is_taken = [&](std::size_t m) {
    return clues[m].exact && std::ranges::any_of(body, [&](std::size_t other) {
             return clues[other].bone == clues[m].bone && clues[other].side == clues[m].side &&
                    clues[other].offset == clues[m].offset;
           });
  };
  for (auto& limb : groups) {
    if (&limb == &body || is_large(limb) || 2 * count_named_places(clues, limb) <= limb.size() ||
        std::ranges::any_of(limb, is_taken))
      continue;
    std::ranges::copy(std::exchange(limb, {}), std::back_inserter(body));
    std::ranges::sort(body);
  }
}

using Subjects = std::map<std::string_view, std::vector<std::size_t>>;

// A prefix such as "ForearmL" is a cluster on the subject that has most named markers.
void join_clusters(const Skeleton& usual, std::span<const MarkerClue> clues, Subjects& subjects) {
  if (subjects.size() < 2) return;
  const auto is_cluster = [&](const auto& subject) {
    const std::string name = std::string(subject.first) + ":1";
    return subject.second.size() < kFewestUnnamedMarkers &&
           read_names(usual, {&name, 1})[0].names_segment();
  };
  auto& [wearer, members] = *std::ranges::max_element(
      subjects, {}, [&](const auto& subject) { return count_named_places(clues, subject.second); });
  for (auto& subject : subjects) {
    if (subject.first != wearer && is_cluster(subject))
      std::ranges::copy(std::exchange(subject.second, {}), std::back_inserter(members));
  }
  std::ranges::sort(members);
}

}  // namespace

bool is_articulated(const MarkerTake& body) {
  std::vector<std::size_t> all(body.names.size());
  std::iota(all.begin(), all.end(), 0);
  return moves_like_body(PairDistances(select_frames(body, spaced_indices(body.frame_count, 40))),
                         all);
}

Triage find_bodies(const Skeleton& usual, const MarkerTake& take,
                   const std::vector<std::size_t>& columns) {
  const MarkerTake samples =
      select_markers(select_frames(take, spaced_indices(take.frame_count, 300)), columns);
  const PairDistances distances(samples);
  const std::vector<bool> outputs = find_model_outputs(samples);
  const std::vector<MarkerClue> clues = read_names(usual, samples.names);

  Triage triage;
  Subjects subjects;
  for (std::size_t m = 0; m < columns.size(); ++m) {
    std::vector<std::size_t>& members = subjects[subject_of(samples.names[m])];
    const auto same_place = [&](std::size_t other) {
      return distances(m, other).count() > 0 && distances(m, other).mean() < kCopyDistance;
    };
    if (outputs[m]) {
      triage.left_out.push_back({samples.names[m], LeftOut::Reason::kModelOutput});
    } else if (std::ranges::any_of(members, same_place)) {
      triage.left_out.push_back({samples.names[m], LeftOut::Reason::kCopy});
    } else {
      members.push_back(m);
    }
  }
  join_clusters(usual, clues, subjects);

  for (const auto& [subject, members] : subjects) {
    // Over a few frames, any two points keep their distance.
    auto groups = linked_groups(distances, members,
                                std::ceil(0.04 * static_cast<double>(samples.frame_count)));
    join_loose_limbs(distances, groups);
    join_named_limbs(clues, groups);
    for (auto& group : groups) {
      const std::size_t named = count_named_places(clues, group);
      const bool stands_alone = 2 * group.size() > columns.size();
      if (!is_large(group) && (named < kFewestNamedMarkers || 3 * named < group.size()) &&
          (group.size() < kFewestUnnamedMarkers ||
           !(stands_alone || moves_like_body(distances, group)))) {
        for (const std::size_t m : group)
          triage.left_out.push_back({samples.names[m], LeftOut::Reason::kOffBody});
        continue;
      }
      for (std::size_t& m : group) m = columns[m];
      triage.bodies.push_back({std::string(subject), group, 3 * named >= group.size()});
    }
  }
  return triage;
}

}  // namespace sinew::inline core
