#include "core/scout/mannequin.hpp"

#include <algorithm>
#include <cmath>

#include "core/body/figure.hpp"
#include "core/math/assignment.hpp"
#include "core/math/rotation.hpp"

namespace sinew {
namespace {

// The slack at which a site pulls with a weight of 1.
constexpr double kUnitSlack = 0.02;
// The log of how much likelier a marker is in the very place of such a site than a point by chance.
constexpr double kPlaceEvidence = 5;
// Misses follow Student's distribution with this many degrees of freedom, as markers get misplaced.
constexpr double kMissFreedoms = 6;
constexpr double kFarthestSquaredMiss = 150;
constexpr double kMannequinDamping = 4e-4;

double cost_of_miss(double squared_miss) {
  return (kMissFreedoms + 3) / 2 *
         std::log(1 + std::min(squared_miss, kFarthestSquaredMiss) / kMissFreedoms);
}

// How a joint is usually held: its mean small_turn(), and one over the deviation about each axis.
struct Habit {
  Vec3 mean;
  Vec3 firmness;
};

// Forearms are mostly turned in, which tells a wrist's two sides apart.
const std::vector<Habit>& habits() {
  static const std::vector<Habit> table = [] {
    const std::vector<std::tuple<const char*, Vec3, Vec3>> by_ending{
        {"Spine", {0.05, 0, 0}, {0.22, 0.13, 0.13}},
        {"Spine1", {0.05, 0, 0}, {0.22, 0.13, 0.13}},
        {"Neck", {0, 0, 0}, {0.25, 0.2, 0.15}},
        {"Head", {-0.1, 0, 0}, {0.25, 0.2, 0.15}},
        {"Shoulder", {0, 0, 0}, {0.12, 0.15, 0.15}},
        {"ForeArm", {0, -0.7, 0}, {1, 1, 1}},
        {"Arm", {0, -0.25, -0.9}, {0.5, 0.6, 0.7}},
        {"Hand", {0.35, 0, 0}, {0.5, 0.2, 0.3}},
        {"UpLeg", {-0.2, 0.1, 0.05}, {0.7, 0.25, 0.25}},
        {"Leg", {0.5, 0, 0}, {1, 1, 1}},
        {"Foot", {0, 0.05, 0}, {0.35, 0.2, 0.14}},
        {"", {0, 0, 0}, {1e3, 1e3, 1e3}}};
    std::vector<Habit> result;
    for (const Joint& joint : human_figure().joints) {
      const auto& [ending, mean, deviation] = *std::ranges::find_if(
          by_ending, [&](const auto& row) { return joint.name.ends_with(std::get<0>(row)); });
      const double side = joint.name.starts_with(kSides[1]) ? -1 : 1;
      result.push_back({mean.cwiseProduct(Vec3(1, side, side)), deviation.cwiseInverse()});
    }
    return result;
  }();
  return table;
}

Vec3 out_of_habit(JointIndex joint, const Pose& pose) {
  const Habit& habit = habits()[joint];
  return (small_turn(pose.rotations[joint]) - habit.mean).cwiseProduct(habit.firmness);
}

}  // namespace

JointIndex root_of(BodyPart part) {
  static const auto roots = [] {
    std::array<JointIndex, kBodyParts> joints{};
    std::ranges::transform(
        std::array{"Hips", "Neck", "LeftUpLeg", "RightUpLeg", "LeftArm", "RightArm"},
        joints.begin(), [](const char* name) { return human_figure().index_of(name); });
    return joints;
  }();
  return roots[part];
}

BodyPart part_of(JointIndex joint) {
  static const auto parts = [] {
    std::vector<BodyPart> table(human_figure().size(), kBodyParts - 1);
    for (JointIndex j = 0; j < table.size(); ++j) {
      while (!human_figure().is_below(j, root_of(table[j]))) --table[j];
    }
    return table;
  }();
  return parts[joint];
}

Mannequin::Mannequin(const SetLayout& layout, MarkerTake frames, double likely_size)
    : layout_(layout),
      frames_(std::move(frames)),
      likely_size_(likely_size),
      tree_(human_figure()),
      frames_seen_(seen_shares(frames_)) {
  for (double& share : frames_seen_) share *= static_cast<double>(frames_.frame_count);
  for (std::size_t s = 0; s < layout.sites.size(); ++s) {
    const auto& [marker, slack, worn] = layout.sites[s];
    all_sites_.push_back(s);
    sites_of_[part_of(marker.bone)].push_back(s);
    at_rest_.emplace_back(human_figure().rest_position(marker.bone) + marker.offset);
    rewards_.push_back(kPlaceEvidence - std::log((slack / kUnitSlack).prod()) +
                       std::log(worn / (1 - worn)));
    bare_score_ += std::log(1 - worn);
  }
}

Sample Mannequin::point(const Sighting& sighting, std::size_t frame, std::size_t site) const {
  const auto& column = sighting.columns[site];
  if (!column || !frames_.at(frame, *column)) return std::nullopt;
  return Vec3(*frames_.at(frame, *column) / sighting.size);
}

Vec3 Mannequin::miss(std::size_t site, const Placement& bone, const Vec3& point) const {
  const Site& wanted = layout_.sites[site];
  return (bone.to_local(point) - wanted.marker.offset).cwiseQuotient(wanted.slack);
}

// A figure that is too large finds the points crowded, and so matches some by chance.
double Mannequin::size_cost(double size) const {
  return 3 * std::max(0.0, std::log(size / likely_size_));
}

void Mannequin::follow(const Sighting& sighting, std::size_t frame, Pose& pose, int steps,
                       double leeway) {
  tree_.forget_limits();
  for (int step = 0; step < steps; ++step) {
    tree_.begin(pose);
    for (const std::size_t s : all_sites_) {
      const Sample seen = point(sighting, frame, s);
      if (!seen) continue;
      const Site& site = layout_.sites[s];
      const Placement& bone = tree_.world()[site.marker.bone];
      const Vec3 off = miss(s, bone, *seen);
      // The solver's pulls are alike in all directions: the tightest sets the weight, and each
      // direction its own share of the way.
      const double tightest = site.slack.minCoeff();
      const double trust =
          (kMissFreedoms + 3) / (kMissFreedoms + off.squaredNorm() / square(leeway));
      tree_.pull(site.marker.bone, bone * site.marker.offset,
                 bone.rotation * off.cwiseQuotient(site.slack) * square(tightest),
                 trust * square(kUnitSlack / tightest));
    }
    for (JointIndex j = 0; j < pose.rotations.size(); ++j) {
      const Vec3 firmness = kUnitSlack * habits()[j].firmness;
      const double weight = square(firmness.maxCoeff()) + kMannequinDamping;
      tree_.turn(j, -kUnitSlack / weight * firmness.cwiseProduct(out_of_habit(j, pose)), weight);
    }
    tree_.pull(0, pose.root_position, Vec3::Zero(), 0.01);
    tree_.step(pose);
  }
}

void Mannequin::follow(Sighting& sighting, int steps, double leeway) {
  for (std::size_t f = 0; f < frames_.frame_count; ++f)
    follow(sighting, f, sighting.poses[f], steps, leeway);
}

void Mannequin::match(Sighting& sighting, std::span<const std::size_t> sites, double leeway) {
  for (const std::size_t s : sites) sighting.columns[s].reset();
  const std::size_t count = frames_.names.size();
  const double crowding = size_cost(sighting.size);
  const double farthest = cost_of_miss(kFarthestSquaredMiss);
  Eigen::MatrixXd costs = Eigen::MatrixXd::Zero(sites.size(), count);
  std::vector<double> prices(count);
  for (std::size_t f = 0; f < frames_.frame_count; ++f) {
    forward_kinematics(human_figure(), sighting.poses[f], world_);
    const auto loss = [&](std::size_t s, std::size_t c, const Vec3& place) {
      const double off =
          miss(s, world_[layout_.sites[s].marker.bone], place).squaredNorm() / square(leeway);
      return ((off < kFarthestSquaredMiss ? cost_of_miss(off) : farthest) + crowding -
              rewards_[s]) /
             frames_seen_[c];
    };
    for (std::size_t c = 0; c < count; ++c) {
      if (!frames_.at(f, c)) continue;
      const Vec3 place = *frames_.at(f, c) / sighting.size;
      for (std::size_t i = 0; i < sites.size(); ++i) costs(i, c) += loss(sites[i], c, place);
    }
    for (const std::size_t s : all_sites_) {
      if (const Sample seen = point(sighting, f, s))
        prices[*sighting.columns[s]] -= loss(s, *sighting.columns[s], *seen);
    }
  }
  for (std::size_t c = 0; c < count; ++c) costs.col(c).array() += std::max(0.0, prices[c]) + 1e-9;
  const SiteColumns chosen = assign(costs, 0);
  for (std::size_t i = 0; i < sites.size(); ++i) {
    if (chosen[i]) std::ranges::replace(sighting.columns, chosen[i], std::optional<std::size_t>());
    sighting.columns[sites[i]] = chosen[i];
  }
}

void Mannequin::resize(Sighting& sighting) {
  double along = 0;
  double extent = 0;
  std::vector<Vec3> centres;
  for (std::size_t f = 0; f < frames_.frame_count; ++f) {
    forward_kinematics(human_figure(), sighting.poses[f], world_);
    double weights = 1e-9;
    Vec3 modelled_sum = Vec3::Zero();
    Vec3 seen_sum = Vec3::Zero();
    for (const std::size_t s : all_sites_) {
      const Sample seen = point(sighting, f, s);
      if (!seen) continue;
      const Site& site = layout_.sites[s];
      const Placement& bone = world_[site.marker.bone];
      const Vec3 modelled = bone * site.marker.offset;
      const double weight = 1 / (kMissFreedoms + miss(s, bone, *seen).squaredNorm()) /
                            (site.slack / kUnitSlack).squaredNorm();
      weights += weight;
      modelled_sum += weight * modelled;
      seen_sum += weight * *seen;
      along += weight * modelled.dot(*seen);
      extent += weight * modelled.squaredNorm();
    }
    along -= modelled_sum.dot(seen_sum) / weights;
    extent -= modelled_sum.squaredNorm() / weights;
    centres.emplace_back(seen_sum / weights);
  }
  if (extent < 1e-6) return;
  const double factor = std::clamp(along / extent, 0.85, 1.15);
  sighting.size *= factor;
  for (std::size_t f = 0; f < centres.size(); ++f)
    sighting.poses[f].root_position += centres[f] / factor - centres[f];
}

std::array<double, kBodyParts> Mannequin::part_scores(const Sighting& sighting, std::size_t frame,
                                                      const Pose& pose, double leeway) {
  forward_kinematics(human_figure(), pose, world_);
  const auto frames = static_cast<double>(frames_.frame_count);
  const double crowding = size_cost(sighting.size);
  std::array<double, kBodyParts> scores{bare_score_ / frames};
  for (const std::size_t s : all_sites_) {
    const Sample seen = point(sighting, frame, s);
    if (!seen) continue;
    const JointIndex bone = layout_.sites[s].marker.bone;
    const double cost = cost_of_miss(miss(s, world_[bone], *seen).squaredNorm() / square(leeway));
    scores[part_of(bone)] += (rewards_[s] - crowding - cost) / frames_seen_[*sighting.columns[s]];
  }
  for (JointIndex j = 1; j < pose.rotations.size(); ++j)
    scores[part_of(j)] -= out_of_habit(j, pose).squaredNorm() / 2 / frames;
  return scores;
}

void Mannequin::score(Sighting& sighting, double leeway) {
  sighting.score = 0;
  for (std::size_t f = 0; f < frames_.frame_count; ++f) {
    for (const double part : part_scores(sighting, f, sighting.poses[f], leeway))
      sighting.score += part;
  }
}

}  // namespace sinew
