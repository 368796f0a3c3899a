#include "core/fit/triage.hpp"

#include <algorithm>
#include <map>

#include "core/fit/pair_distances.hpp"
#include "core/math/statistics.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kFewestOnABody = 12;
// No measured distance is this steady, in metres.
constexpr double kComputedSteadiness = 4e-6;
constexpr double kDrawnPrecision = 1e-4;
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

bool is_large(const std::vector<std::size_t>& group) { return group.size() >= 2 * kFewestOnABody; }

// With no marker at a joint, the limb beyond it is a group of its own, though it never gets far.
void join_loose_limbs(const PairDistances& distances,
                      std::vector<std::vector<std::size_t>>& groups) {
  const auto reach = [&](const std::vector<std::size_t>& limb,
                         const std::vector<std::size_t>& body) {
    double least = kLongestLimbReach;
    for (const std::size_t a : limb) {
      for (const std::size_t b : body) {
        if (distances(a, b).count() > 0)
          least = std::min(least, distances(a, b).mean() + 3 * distances(a, b).deviation());
      }
    }
    return is_large(body) && !is_large(limb) ? least : kLongestLimbReach;
  };
  // Twice, for a foot beyond a loose shank.
  for (int pass = 0; pass < 2; ++pass) {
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

// Points that a model drew are perfectly rigid with others. If the rest are too, the take is
// synthetic or from an inertial suit, and they are all that there is.
std::vector<bool> find_virtual(const PairDistances& distances, std::size_t count) {
  std::vector<bool> computed(count);
  const auto rigid_partners = [&](std::size_t a, const std::vector<bool>& except) {
    std::size_t partners = 0;
    for (std::size_t b = 0; b < count; ++b) {
      const Spread& distance = distances(a, b);
      partners += !except[b] && distance.count() >= 10 && distance.deviation() < kComputedSteadiness
                      ? 1
                      : 0;
    }
    return partners;
  };
  const std::vector<bool> none(count);
  for (std::size_t a = 0; a < count; ++a) computed[a] = rigid_partners(a, none) >= 3;
  std::size_t measured = 0;
  for (std::size_t a = 0; a < count; ++a)
    measured += !computed[a] && rigid_partners(a, computed) == 0 ? 1 : 0;
  return measured < 2 * kFewestOnABody ? none : computed;
}

// A model draws a segment's frame as an origin and three axes of one length at right angles.
void mark_segment_frames(std::span<const Sample> points, std::vector<bool>& computed) {
  for (std::size_t origin = 0; origin < points.size(); ++origin) {
    std::vector<std::pair<double, std::size_t>> around;
    for (std::size_t m = 0; m < points.size() && points[origin]; ++m) {
      if (points[m]) around.emplace_back((*points[m] - *points[origin]).norm(), m);
    }
    std::ranges::sort(around);
    for (std::size_t first = 0; first < around.size(); ++first) {
      const double length = around[first].first;
      std::vector<std::size_t> ends;
      for (std::size_t i = first; length > kCopyDistance && i < around.size() &&
                                  around[i].first < length + kDrawnPrecision;
           ++i) {
        const auto square_to = [&](std::size_t end) {
          return std::abs((*points[end] - *points[around[i].second]).norm() -
                          std::sqrt(2.0) * length) < kDrawnPrecision;
        };
        if (std::ranges::all_of(ends, square_to)) ends.push_back(around[i].second);
      }
      if (ends.size() < 3) continue;
      computed[origin] = true;
      for (const std::size_t end : ends) computed[end] = true;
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

}  // namespace

Triage find_bodies(const MarkerTake& take, const std::vector<std::size_t>& columns) {
  const MarkerTake samples =
      select_markers(select_frames(take, spaced_indices(take.frame_count, 300)), columns);
  const PairDistances distances(samples);
  std::vector<bool> computed = find_virtual(distances, columns.size());
  for (const std::size_t f : spaced_indices(samples.frame_count, 5))
    mark_segment_frames(samples.frame(f), computed);
  const std::vector<bool> outputs = find_model_outputs(samples);
  Triage triage;
  std::map<std::string_view, std::vector<std::size_t>> subjects;
  for (std::size_t m = 0; m < columns.size(); ++m) {
    std::vector<std::size_t>& members = subjects[subject_of(samples.names[m])];
    const auto same_place = [&](std::size_t other) {
      return distances(m, other).count() > 0 && distances(m, other).mean() < kCopyDistance;
    };
    if (outputs[m]) {
      triage.left_out.push_back({samples.names[m], LeftOut::Reason::kModelOutput});
    } else if (computed[m]) {
      triage.left_out.push_back({samples.names[m], LeftOut::Reason::kVirtual});
    } else if (std::ranges::any_of(members, same_place)) {
      triage.left_out.push_back({samples.names[m], LeftOut::Reason::kCopy});
    } else {
      members.push_back(m);
    }
  }
  for (const auto& [subject, members] : subjects) {
    // Over a few frames, any two points keep their distance.
    auto groups = linked_groups(distances, members,
                                std::ceil(0.04 * static_cast<double>(samples.frame_count)));
    join_loose_limbs(distances, groups);
    // A sparse set may fall apart into limbs, none of which is a body by itself.
    const bool sparse = std::ranges::none_of(groups, is_large) && members.size() >= kFewestOnABody;
    if (sparse) groups = {members};
    for (auto& group : groups) {
      if (!sparse && !is_large(group)) {
        for (const std::size_t m : group)
          triage.left_out.push_back({samples.names[m], LeftOut::Reason::kOffBody});
        continue;
      }
      for (std::size_t& m : group) m = columns[m];
      triage.bodies.push_back({std::string(subject), group});
    }
  }
  return triage;
}

}  // namespace sinew::inline core
