#include "core/detect/set_model.hpp"

#include <algorithm>
#include <cmath>

#include "core/body/skeleton_template.hpp"
#include "core/math/assignment.hpp"
#include "core/math/rotation.hpp"
#include "core/math/vectorised.hpp"

namespace sinew::inline core {
namespace {

// The slack at which a site pulls with a weight of 1.
constexpr double kUnitSlack = 0.02;
// The log of how much likelier a marker is in the very place of such a site than a point by chance.
constexpr double kPlaceEvidence = 5;
// Misses follow Student's distribution with this many degrees of freedom, as markers get misplaced.
constexpr double kResidualFreedoms = 6;
constexpr double kFarthestSquaredResidual = 150;
constexpr StepDamping kMannequinDamping{0.01, 4e-4, 4e-4};

double cost_of_residual(double squared_residual) {
  return (kResidualFreedoms + 3) / 2 *
         std::log(1 + std::min(squared_residual, kFarthestSquaredResidual) / kResidualFreedoms);
}

// The same for many at once, which takes a fraction of the time.
template <class Floats>
auto cost_of_residuals(const Floats& squared) {
  constexpr float kFreedoms = kResidualFreedoms;
  constexpr float kFarthest = kFarthestSquaredResidual;
  return (kFreedoms + 3) / 2 * (1 + squared.min(kFarthest) * (1 / kFreedoms)).log();
}

// From the site to the point, in the bone's frame and in units of the site's slack.
Vec3 site_residual(const Site& site, const Placement& bone, const Vec3& point) {
  return (bone.to_local(point) - site.marker.offset).cwiseQuotient(site.slack);
}

}  // namespace

double SiteTerm::add_to(TreeSolver& solver, const Pose& /*pose*/) const {
  // Student's distribution is Cauchy's loss, scaled.
  const CauchyLoss loss{std::sqrt(kResidualFreedoms) * leeway};
  constexpr double kScale = (kResidualFreedoms + 3) / kResidualFreedoms * kUnitSlack * kUnitSlack;
  double cost = 0;
  for (std::size_t s = 0; s < sites.size(); ++s) {
    if (!seen[s]) continue;
    const Placement& bone = solver.world()[sites[s].marker.bone];
    const Vec3 residual = site_residual(sites[s], bone, *seen[s]);
    // The solver's curvature is alike in all directions, so the tightest slack sets it.
    const double tightest = square(sites[s].slack.minCoeff());
    solver.add_point(sites[s].marker.bone, *seen[s],
                     bone.rotation * residual.cwiseQuotient(sites[s].slack) * tightest,
                     kScale * loss.weight(residual.squaredNorm()) / tightest);
    cost += kScale * loss.cost(residual.squaredNorm());
  }
  return cost;
}

SetModel::SetModel(const SetLayout& layout, MarkerTake frames, double likely_size)
    : layout_(layout),
      frames_(std::move(frames)),
      likely_size_(likely_size),
      tree_(layout.skeleton),
      seen_(layout.sites.size()),
      sites_of_(parts().size()),
      frames_seen_(seen_shares(frames_)) {
  for (double& share : frames_seen_) share *= static_cast<double>(frames_.frame_count);
  for (std::size_t s = 0; s < layout.sites.size(); ++s) {
    const auto& [marker, slack, worn] = layout.sites[s];
    all_sites_.push_back(s);
    sites_of_[part_of(skeleton(), marker.bone)].push_back(s);
    at_rest_.emplace_back(skeleton().rest_position(marker.bone) + marker.offset);
    rewards_.push_back(kPlaceEvidence - std::log((slack / kUnitSlack).prod()) +
                       std::log(worn / (1 - worn)));
    bare_score_ += std::log(1 - worn);
  }
}

std::vector<std::size_t> SetModel::sites_off_limbs() const {
  std::vector<std::size_t> sites;
  for (std::size_t part = 0; part < parts().size(); ++part) {
    if (!parts()[part].is_limb()) std::ranges::copy(sites_of_[part], std::back_inserter(sites));
  }
  return sites;
}

std::vector<std::pair<std::size_t, std::size_t>> SetModel::part_pairs() const {
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t part = 1; part < parts().size(); ++part) {
    if (parts()[part].twin >= part) pairs.emplace_back(part, parts()[part].twin);
  }
  std::ranges::stable_sort(pairs, {}, [&](const auto& pair) {
    return std::pair(parts()[pair.first].is_limb(), !parts()[pair.first].is_leg);
  });
  return pairs;
}

Sample SetModel::point(const Sighting& sighting, std::size_t frame, std::size_t site) const {
  const auto& column = sighting.columns[site];
  if (!column || !frames_.at(frame, *column)) return std::nullopt;
  return Vec3(*frames_.at(frame, *column) / sighting.size);
}

std::span<const Sample> SetModel::points(const Sighting& sighting, std::size_t frame) {
  for (const std::size_t s : all_sites_) seen_[s] = point(sighting, frame, s);
  return seen_;
}

// A body that is too large finds the points crowded, and so matches some by chance.
double SetModel::size_cost(double size) const {
  return 3 * std::max(0.0, std::log(size / likely_size_));
}

void SetModel::follow(const Sighting& sighting, std::size_t frame, Pose& pose, int steps,
                      double leeway) {
  vectorised([&] {
    tree_.forget_limits();
    solve_ik(tree_, pose, {steps}, kNothingToPrepare,
             SiteTerm{layout_.sites, points(sighting, frame), leeway}, PosePriorTerm{kUnitSlack},
             kMannequinDamping);
  });
}

void SetModel::follow(Sighting& sighting, int steps, double leeway) {
  for (std::size_t f = 0; f < frames_.frame_count; ++f)
    follow(sighting, f, sighting.poses[f], steps, leeway);
}

[[gnu::flatten]] void SetModel::match(Sighting& sighting, std::span<const std::size_t> sites,
                                      double leeway) {
  for (const std::size_t s : sites) sighting.columns[s].reset();
  const std::size_t count = frames_.names.size();
  const double crowding = size_cost(sighting.size);
  Eigen::MatrixXd costs = Eigen::MatrixXd::Zero(sites.size(), count);
  std::vector<double> prices(count);
  // A row for each point; one that is not seen has no weight.
  Eigen::ArrayX3f places = Eigen::ArrayX3f::Zero(count, 3);
  Eigen::ArrayXf weights(count);
  Eigen::ArrayXf losses(count);
  for (std::size_t f = 0; f < frames_.frame_count; ++f) {
    forward_kinematics(skeleton(), sighting.poses[f], world_);
    const Vec3& origin = world_[0].position;
    for (std::size_t c = 0; c < count; ++c) {
      const Sample& seen = frames_.at(f, c);
      weights[c] = seen ? 1 / frames_seen_[c] : 0;
      if (seen) places.row(c) = (*seen / sighting.size - origin).cast<float>();
    }
    for (std::size_t i = 0; i < sites.size(); ++i) {
      const Site& site = layout_.sites[sites[i]];
      const Placement& bone = world_[site.marker.bone];
      const Eigen::Matrix3f axes =
          (bone.rotation * (leeway * site.slack).cwiseInverse().asDiagonal()).cast<float>();
      const Eigen::Vector3f middle =
          axes.transpose() * (bone * site.marker.offset - origin).cast<float>();
      const auto along = [&](int axis) {
        return places.col(0) * axes(0, axis) + places.col(1) * axes(1, axis) +
               places.col(2) * axes(2, axis) - middle[axis];
      };
      losses = cost_of_residuals(along(0).square() + along(1).square() + along(2).square());
      losses = (losses + static_cast<float>(crowding - rewards_[sites[i]])) * weights;
      costs.row(i) += losses.cast<double>().matrix();
    }
    for (const std::size_t s : all_sites_) {
      const Sample seen = point(sighting, f, s);
      if (!seen) continue;
      const Site& site = layout_.sites[s];
      const double off = site_residual(site, world_[site.marker.bone], *seen).squaredNorm();
      prices[*sighting.columns[s]] -=
          (cost_of_residual(off / square(leeway)) + crowding - rewards_[s]) /
          frames_seen_[*sighting.columns[s]];
    }
  }
  for (std::size_t c = 0; c < count; ++c) costs.col(c).array() += std::max(0.0, prices[c]) + 1e-9;
  const SiteColumns chosen = assign(costs, 0);
  for (std::size_t i = 0; i < sites.size(); ++i) {
    if (chosen[i]) std::ranges::replace(sighting.columns, chosen[i], std::optional<std::size_t>());
    sighting.columns[sites[i]] = chosen[i];
  }
}

void SetModel::resize(Sighting& sighting) {
  double along = 0;
  double extent = 0;
  std::vector<Vec3> centres;
  for (std::size_t f = 0; f < frames_.frame_count; ++f) {
    forward_kinematics(skeleton(), sighting.poses[f], world_);
    double weights = 1e-9;
    Vec3 modelled_sum = Vec3::Zero();
    Vec3 seen_sum = Vec3::Zero();
    for (const std::size_t s : all_sites_) {
      const Sample seen = point(sighting, f, s);
      if (!seen) continue;
      const Site& site = layout_.sites[s];
      const Placement& bone = world_[site.marker.bone];
      const Vec3 modelled = bone * site.marker.offset;
      const double weight =
          1 / (kResidualFreedoms + site_residual(layout_.sites[s], bone, *seen).squaredNorm()) /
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

std::vector<double> SetModel::part_scores(const Sighting& sighting, std::size_t frame,
                                          const Pose& pose, double leeway) {
  forward_kinematics(skeleton(), pose, world_);
  const auto frames = static_cast<double>(frames_.frame_count);
  const double crowding = size_cost(sighting.size);
  std::vector<double> scores(parts().size());
  scores[kTrunk] = bare_score_ / frames;
  for (const std::size_t s : all_sites_) {
    const Sample seen = point(sighting, frame, s);
    if (!seen) continue;
    const JointIndex bone = layout_.sites[s].marker.bone;
    const double cost = cost_of_residual(
        site_residual(layout_.sites[s], world_[bone], *seen).squaredNorm() / square(leeway));
    scores[part_of(skeleton(), bone)] +=
        (rewards_[s] - crowding - cost) / frames_seen_[*sighting.columns[s]];
  }
  for (JointIndex j = 1; j < pose.rotations.size(); ++j)
    scores[part_of(skeleton(), j)] -=
        prior_residual(template_of(skeleton()).segments[j].prior, pose.rotations[j]).squaredNorm() /
        2 / frames;
  return scores;
}

void SetModel::score(Sighting& sighting, double leeway) {
  sighting.score = 0;
  for (std::size_t f = 0; f < frames_.frame_count; ++f) {
    for (const double part : part_scores(sighting, f, sighting.poses[f], leeway))
      sighting.score += part;
  }
}

}  // namespace sinew::inline core
