#include "core/fit/triage.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <regex>

#include "core/fit/pair_distances.hpp"
#include "core/math/statistics.hpp"

namespace sinew {
namespace {

constexpr std::size_t kFewestOnABody = 12;
// No measured distance is this steady, in metres.
constexpr double kComputedSteadiness = 4e-6;
constexpr double kSamePoint = 0.002;

bool has_computed_name(std::string_view name) {
  static const std::regex computed(
      // Plug-in Gait's segment frames and joint centres
      "(PEL|HED|TRX|[LR](FE|TI|FO|TO|CL|HU|RA|HN))[OALP]|[LR][A-Z]JC"
      // Motion Analysis' virtual points
      "|V(MID|PEL|[LR](HI|KN|AN|HA|TO|HE))|V_.*"
      // Results of a model
      "|.*(Angles?|Force|Moment|Power|GRF)|Cent(re|er)OfMass.*",
      std::regex::optimize);
  // A longer name is none of these, and std::regex recurses on each letter.
  return name.size() < 64 && std::regex_match(name.begin(), name.end(), computed);
}

// Whether two markers keep about the distance of two places on one limb.
bool linked(const Spread& distance) {
  return distance.count() > 0 && distance.mean() < 0.65 &&
         distance.deviation() < 0.015 + 0.07 * distance.mean();
}

std::vector<std::vector<std::size_t>> linked_groups(const PairDistances& distances,
                                                    const std::vector<std::size_t>& members) {
  std::vector<std::vector<std::size_t>> groups;
  std::vector<std::size_t> left = members;
  while (!left.empty()) {
    std::vector<std::size_t> group{left.back()};
    left.pop_back();
    for (std::size_t i = 0; i < group.size(); ++i) {
      const std::size_t from = group[i];
      const auto joins = std::ranges::stable_partition(
          left, [&](std::size_t m) { return !linked(distances(from, m)); });
      group.insert(group.end(), joins.begin(), joins.end());
      left.erase(joins.begin(), joins.end());
    }
    std::ranges::sort(group);
    groups.push_back(group);
  }
  std::ranges::sort(groups);
  return groups;
}

// Points that a model drew are perfectly rigid with others. Where nearly all are, the take is
// synthetic or from an inertial suit, and they are all that there is.
std::vector<bool> find_virtual(const PairDistances& distances, const MarkerTake& samples) {
  const std::size_t count = samples.names.size();
  std::vector<bool> computed(count);
  for (std::size_t a = 0; a < count; ++a) {
    std::size_t rigid = 0;
    for (std::size_t b = 0; b < count; ++b) {
      const Spread& distance = distances(a, b);
      rigid +=
          a != b && distance.count() >= 10 && distance.deviation() < kComputedSteadiness ? 1 : 0;
    }
    computed[a] = rigid >= 3;
  }
  if (static_cast<std::size_t>(std::ranges::count(computed, false)) < 2 * kFewestOnABody)
    computed.assign(count, false);
  return computed;
}

}  // namespace

std::string_view subject_of(std::string_view name) {
  const auto colon = name.rfind(':');
  return colon == std::string_view::npos ? "" : name.substr(0, colon);
}

std::string_view without_subject(std::string_view name) { return name.substr(name.rfind(':') + 1); }

std::string plain_name(std::string_view name) {
  std::string plain;
  for (const unsigned char letter : without_subject(name)) {
    if (letter > 127 || std::isalnum(letter) != 0) plain += static_cast<char>(std::toupper(letter));
  }
  return plain;
}

bool is_unlabelled(std::string_view name) {
  return without_subject(name).starts_with('*') || plain_name(name).empty() ||
         plain_name(name).starts_with("UNLABEL");
}

std::vector<std::size_t> measured_columns(const MarkerTake& take,
                                          const std::vector<std::string>& model_outputs,
                                          std::vector<LeftOut>& left_out) {
  const std::vector<double> shares = seen_shares(take);
  std::vector<std::size_t> columns;
  for (std::size_t m = 0; m < take.names.size(); ++m) {
    const std::string& name = take.names[m];
    const auto same_name = [&](std::size_t other) { return take.names[other] == name; };
    if (shares[m] == 0) {
      left_out.push_back({name, "never seen"});
    } else if (is_unlabelled(name)) {
      left_out.push_back({name, "unlabelled"});
    } else if (std::ranges::count(model_outputs, name) > 0) {
      left_out.push_back({name, "model output"});
    } else if (has_computed_name(without_subject(name))) {
      left_out.push_back({name, "virtual"});
    } else if (std::ranges::any_of(columns, same_name)) {
      left_out.push_back({name, "repeated name"});
    } else {
      columns.push_back(m);
    }
  }
  return columns;
}

double find_unit_factor(const MarkerTake& take, const std::vector<std::size_t>& columns,
                        double metres_per_unit) {
  // On any full-body set, a marker's eighth nearest neighbour is about this far away.
  constexpr std::size_t kNeighbour = 8;
  constexpr double kUsualDistance = 0.28;
  std::vector<double> reaches;
  const MarkerTake samples =
      select_markers(select_frames(take, spaced_indices(take.frame_count, 10)), columns);
  for (std::size_t f = 0; f < samples.frame_count; ++f) {
    const std::vector<Vec3> points = seen_points(samples.frame(f));
    if (points.size() <= kNeighbour) continue;
    std::vector<double> distances(points.size());
    for (const Vec3& point : points) {
      std::ranges::transform(points, distances.begin(),
                             [&](const Vec3& other) { return (other - point).norm(); });
      std::ranges::nth_element(distances, distances.begin() + kNeighbour);
      reaches.push_back(distances[kNeighbour]);
    }
  }
  const double reach = quantile(reaches, 0.6);
  if (reach == 0 || (reach > 0.06 && reach < 0.7)) return 1;
  return std::ranges::min(
             {1.0, 0.01, 0.001, 0.0254}, {},
             [&](double unit) {
               return std::abs(std::log(reach * unit / metres_per_unit / kUsualDistance));
             }) /
         metres_per_unit;
}

Triage find_bodies(const MarkerTake& take, const std::vector<std::size_t>& columns) {
  const MarkerTake samples =
      select_markers(select_frames(take, spaced_indices(take.frame_count, 300)), columns);
  const PairDistances distances(samples);
  const std::vector<bool> computed = find_virtual(distances, samples);
  Triage triage;
  std::map<std::string_view, std::vector<std::size_t>> subjects;
  for (std::size_t m = 0; m < columns.size(); ++m) {
    std::vector<std::size_t>& members = subjects[subject_of(samples.names[m])];
    const auto same_place = [&](std::size_t other) {
      return distances(m, other).count() > 0 && distances(m, other).mean() < kSamePoint;
    };
    if (computed[m]) {
      triage.left_out.push_back({samples.names[m], "virtual"});
    } else if (std::ranges::any_of(members, same_place)) {
      triage.left_out.push_back({samples.names[m], "copy of another marker"});
    } else {
      members.push_back(m);
    }
  }
  for (const auto& [subject, members] : subjects) {
    auto groups = linked_groups(distances, members);
    // A sparse set may fall apart into limbs, none of which is a body by itself.
    const auto large = [](const auto& group) { return group.size() >= 2 * kFewestOnABody; };
    const bool sparse = std::ranges::none_of(groups, large) && members.size() >= kFewestOnABody;
    if (sparse) groups = {members};
    for (auto& group : groups) {
      if (!sparse && !large(group)) {
        for (const std::size_t m : group)
          triage.left_out.push_back({samples.names[m], "not on a body"});
        continue;
      }
      for (std::size_t& m : group) m = columns[m];
      triage.bodies.push_back({std::string(subject), group});
    }
  }
  return triage;
}

}  // namespace sinew
