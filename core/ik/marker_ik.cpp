#include "core/ik/marker_ik.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/ik/cold_start.hpp"
#include "core/math/vectorised.hpp"

namespace sinew::inline core {
namespace {

// A part with no residual above this, in metres, is not looked at on its own.
constexpr double kPlainlyGood = 0.012;
// A marker counts as missed at this distance, so that one outlier cannot outweigh the rest.
constexpr double kOutlierDistance = 0.08;
// Shares of the range of the joint that a part hangs from: the twist, then the two swings.
constexpr std::array<std::array<double, 3>, 12> kColdStarts{{{0, 0, 0},
                                                             {0, 0, -0.6},
                                                             {0, 0.5, 0},
                                                             {0, -0.6, 0},
                                                             {0, 0, 0.6},
                                                             {0.5, 0, -0.5},
                                                             {-0.5, 0, -0.5},
                                                             {0.5, -0.4, 0},
                                                             {-0.5, -0.4, 0},
                                                             {0.6, 0, 0.5},
                                                             {-0.6, 0, 0.5},
                                                             {0.3, 0.5, -0.4}}};

// Against a marker's 1: what keeps a root without markers upright and, with no markers on the
// trunk at all, where it is. One sigma of the pose then counts as a marker that is off by the last.
constexpr double kUprightWeight = 3e-3;
constexpr double kStayingWeight = 0.03;
constexpr double kNaturalPoseMetres = 0.002;

PlacementTerm upright_root(const Pose& pose, bool stays) {
  const Quat& rotation = pose.rotations[0];
  const Quat heading = Quat(rotation.w() + 1e-9, 0, rotation.y(), 0).normalized();
  return {0,
          {heading, pose.root_position},
          stays ? kStayingWeight : 0,
          (stays ? 3 : 1) * kUprightWeight};
}

double median_in_place(std::span<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

void start_parts(const Skeleton& skeleton, const std::array<double, 3>& shares, Pose& pose) {
  for (JointIndex j = 1; j < skeleton.size(); ++j) {
    if (part_of(skeleton, j) == kTrunk || skeleton[j].kind == JointKind::kFixed) continue;
    pose.rotations[j] = Quat::Identity();
    if (skeleton[j].kind == JointKind::kHinge) {
      pose.rotations[j] = Quat::Identity().slerp(0.5, skeleton[j].limits.at(0, 0, 0));
    } else if (part_of(skeleton, skeleton[j].parent) == kTrunk) {
      pose.rotations[j] = skeleton[j].limits.at(shares[0], shares[1], shares[2]);
    }
  }
}

}  // namespace

MarkerIk::MarkerIk(Actor actor)
    : actor_(std::move(actor)),
      tree_(actor_.skeleton),
      collision_(actor_.skeleton),
      markers_(actor_),
      part_count_(template_of(actor_.skeleton).parts.size()),
      markers_below_(actor_.skeleton.size()),
      support_(actor_.skeleton.size()),
      stiffness_(actor_.skeleton.size()),
      damping_(actor_.skeleton.size()),
      scratch_(part_count_ + actor_.markers.size()),
      start_(actor_.skeleton.size()) {
  const Skeleton& skeleton = actor_.skeleton;
  for (const WornMarker& marker : actor_.markers) parts_.push_back(part_of(skeleton, marker.bone));
  const std::vector<BodyPart>& parts = template_of(skeleton).parts;
  const auto on_legs =
      std::ranges::count_if(parts_, [&](std::size_t part) { return parts[part].is_leg; });
  const auto on_root = std::ranges::count(actor_.markers, 0U, &WornMarker::bone);
  root_floats_ = on_root < 3 && (on_legs == 0 || on_root == 0) && !legs_of(skeleton).empty();
  trunk_floats_ = root_floats_ && on_legs == 0 && std::ranges::count(parts_, kTrunk) == 0;
  const std::vector<Vec3> at_rest = marker_positions(actor_, rest_pose(skeleton));
  for (std::size_t m = 0; m < at_rest.size(); ++m) {
    for (JointIndex j = actor_.markers[m].bone; j != kNoJoint; j = skeleton[j].parent)
      markers_below_[j] += 1;
    // The other leg is near at rest, but says nothing about this one.
    std::vector<std::size_t> others(at_rest.size());
    std::iota(others.begin(), others.end(), 0);
    std::erase(others, m);
    const std::ptrdiff_t kept = std::min<std::ptrdiff_t>(std::ssize(others), kNeighbours);
    std::ranges::partial_sort(others, others.begin() + kept, {}, [&](std::size_t other) {
      return (at_rest[other] - at_rest[m]).norm() + (parts_[other] == parts_[m] ? 0 : 1);
    });
    others.resize(kept);
    neighbours_.push_back(others);
  }
}

void MarkerIk::weigh_joints(std::span<const double> trust, const IkOptions& options) {
  std::ranges::fill(support_, 0);
  for (std::size_t m = 0; m < actor_.markers.size(); ++m) {
    if (markers_.seen[m]) support_[actor_.markers[m].bone] += trust.empty() ? 1 : trust[m];
  }
  for (JointIndex j = support_.size(); j-- > 0;) {
    if (j > 0) support_[actor_.skeleton[j].parent] += support_[j];
    support_[j] = markers_below_[j] > 0 ? support_[j] / markers_below_[j] : 1;
    // A joint that has lost its markers stays as it is, rather than drift to a T-pose.
    stiffness_[j] = options.stiffness * actor_.skeleton[j].stiffness * ease(2 * support_[j] - 0.5);
    damping_[j] = options.damping + stiffness_[j];
  }
}

// A whole limb that is off has moved; a marker that is off alone is wrong.
double MarkerIk::outlier_discount(std::size_t marker, double outlier_m) const {
  const std::vector<double>& residuals = markers_.residuals;
  if (residuals[marker] < outlier_m / 2) return 1;
  std::array<double, kNeighbours> around{};
  std::size_t count = 0;
  for (const std::size_t other : neighbours_[marker]) {
    if (residuals[other] >= 0) around[count++] = residuals[other];
  }
  if (count < 2) return 1;
  const double allowed = outlier_m + 3 * median_in_place(std::span(around).first(count));
  const double excess = (residuals[marker] - outlier_m / 2) / allowed;
  return 1 / (1 + square(square(excess)) * square(excess) * 8);
}

// All terms as one, for some markers and a pose to start from.
struct MarkerIk::Objective {
  Objective(MarkerIk& of, std::span<const Sample> markers, const Pose& start,
            const IkOptions& chosen, std::span<const double> trusted)
      : ik(of), options(chosen), trust(trusted) {
    ik.markers_.seen = markers;
    ik.markers_.loss = {options.loss_scale_m};
    ik.weigh_joints(trust, options);
    std::copy_n(start.rotations.begin(), ik.start_.size(), ik.start_.begin());
    if (ik.root_floats_ && options.has_gravity) upright = upright_root(start, ik.trunk_floats_);
  }

  double add_to(TreeSolver& solver, const Pose& pose) const {
    WornMarkerTerm& markers = ik.markers_;
    markers.measure(solver, pose);
    for (std::size_t m = 0; m < markers.weights.size(); ++m) {
      markers.weights[m] = ik.actor_.markers[m].skin.weight *
                           ik.outlier_discount(m, options.outlier_m) *
                           (trust.empty() ? 1 : trust[m]);
    }
    double cost = markers.add_to(solver, pose);
    cost += RotationTerm{ik.stiffness_}.add_to(solver, pose);
    cost += RotationTerm{ik.damping_, ik.start_}.add_to(solver, pose);
    if (options.collide) cost += ik.collision_.add_to(solver, pose);
    if (upright) cost += upright->add_to(solver, pose);
    if (ik.trunk_floats_) cost += PosePriorTerm{kNaturalPoseMetres}.add_to(solver, pose);
    return cost;
  }

  MarkerIk& ik;
  const IkOptions& options;
  std::span<const double> trust;
  std::optional<PlacementTerm> upright;
};

[[gnu::noinline]] IkSummary MarkerIk::refine(std::span<const Sample> markers, Pose& pose,
                                             const IkOptions& options,
                                             std::span<const double> trust) {
  return vectorised([&] {
    const int steps = solve_ik(tree_, pose, {options.max_steps, options.small_step},
                               kNothingToPrepare, Objective(*this, markers, pose, options, trust));
    tree_.begin(pose);
    markers_.measure(tree_, pose);
    return summarise(steps);
  });
}

[[gnu::flatten]] TreeSolver& MarkerIk::linearise(std::span<const Sample> markers, const Pose& pose,
                                                 const Pose& guide, const IkOptions& options,
                                                 std::span<const double> trust) {
  tree_.begin(pose);
  Objective(*this, markers, guide, options, trust).add_to(tree_, pose);
  return tree_;
}

bool MarkerIk::is_held_back(std::size_t marker) const {
  for (JointIndex j = actor_.markers[marker].bone; j > 0; j = actor_.skeleton[j].parent) {
    if (at_limit(j) && actor_.skeleton[j].kind == JointKind::kBall) return true;
  }
  return false;
}

IkSummary MarkerIk::summarise(int steps) {
  const std::vector<double>& residuals = markers_.residuals;
  IkSummary summary{.steps = steps};
  const std::span misses = std::span(scratch_).first(part_count_);
  const std::span own = std::span(scratch_).subspan(part_count_);
  std::ranges::fill(misses, 0);
  for (std::size_t m = 0; m < residuals.size(); ++m) {
    const double residual = residuals[m];
    if (residual < 0) continue;
    ++summary.seen;
    summary.mean_residual_m += residual < kOutlierDistance ? residual : kOutlierDistance;
    if (residual > kPlainlyGood) ++misses[parts_[m]];
  }
  summary.mean_residual_m /= std::max(1.0, static_cast<double>(summary.seen));
  summary.worst_part_m = summary.mean_residual_m;
  for (std::size_t part = 0; part < part_count_; ++part) {
    if (misses[part] == 0) continue;
    std::size_t count = 0;
    for (std::size_t m = 0; m < residuals.size(); ++m) {
      if (residuals[m] >= 0 && parts_[m] == part) own[count++] = residuals[m];
    }
    summary.worst_part_m = std::max(summary.worst_part_m, median_in_place(own.first(count)));
  }
  return summary;
}

IkSummary MarkerIk::solve_cold(std::span<const Sample> markers, Pose& pose,
                               const IkOptions& options) {
  const Skeleton& skeleton = actor_.skeleton;
  const IkOptions rough{.max_steps = 4,
                        .small_step = 0.02,
                        .damping = 3e-3,
                        .loss_scale_m = 0.05,
                        .outlier_m = 0.3,
                        .collide = false,
                        .has_gravity = options.has_gravity};
  IkOptions fine = options;
  fine.max_steps = 5;
  fine.small_step = 0.01;
  fine.loss_scale_m = std::max(fine.loss_scale_m, 0.02);
  fine.outlier_m = std::max(fine.outlier_m, 0.08);
  fine.collide = false;

  // The limbs get next to no say about the trunk until each has found its own way.
  std::vector<double> trust(markers.size());
  for (std::size_t m = 0; m < markers.size(); ++m) trust[m] = parts_[m] == kTrunk ? 1 : 0.3;
  const auto attempt = [&](std::size_t start, Pose& trial) {
    start_parts(skeleton, kColdStarts[start], trial);
    tree_.forget_limits();
    for (const IkOptions& pass : {rough, rough, fine}) refine(markers, trial, pass, trust);
    std::vector<double> costs(part_count_);
    for (std::size_t m = 0; m < markers.size(); ++m)
      costs[parts_[m]] += std::clamp(markers_.residuals[m], 0.0, kOutlierDistance);
    return costs;
  };
  pose = best_of_each_part(skeleton, lay_on_trunk(skeleton, markers_.markers, markers),
                           kColdStarts.size(), attempt);
  tree_.forget_limits();
  refine(markers, pose, fine);
  fine = options;
  fine.small_step = 0.002;
  refine(markers, pose, fine);
  return refine(markers, pose, fine);
}

}  // namespace sinew::inline core
