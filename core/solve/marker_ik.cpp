#include "core/solve/marker_ik.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/math/rotation.hpp"

namespace sinew {
namespace {

constexpr std::array kPartRoots{"LeftArm", "RightArm", "LeftUpLeg", "RightUpLeg", "Neck"};
// Below this mean residual, in metres, no part is looked at on its own.
constexpr double kPlainlyGood = 0.012;
// A marker counts as missed at this distance, so that one outlier cannot outweigh the rest.
constexpr double kMissed = 0.08;

double median_in_place(std::span<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace

MarkerIk::MarkerIk(Actor actor)
    : actor_(std::move(actor)),
      tree_(actor_.skeleton),
      collision_(actor_.skeleton),
      part_of_joint_(actor_.skeleton.size(), kTrunk),
      markers_below_(actor_.skeleton.size()),
      modelled_(actor_.markers.size()),
      residuals_(actor_.markers.size()),
      weights_(actor_.markers.size()),
      support_(actor_.skeleton.size()),
      scratch_(actor_.markers.size()),
      start_(actor_.skeleton.size()) {
  const Skeleton& skeleton = actor_.skeleton;
  for (JointIndex j = 1; j < skeleton.size(); ++j) {
    const auto* root = std::ranges::find(kPartRoots, skeleton[j].name);
    part_of_joint_[j] =
        root != kPartRoots.end() ? root - kPartRoots.begin() : part_of_joint_[skeleton[j].parent];
  }
  const std::vector<Vec3> at_rest = marker_positions(actor_, rest_pose(skeleton));
  for (std::size_t m = 0; m < at_rest.size(); ++m) {
    const JointIndex bone = actor_.markers[m].bone;
    for (JointIndex j = bone; j != kNoJoint; j = skeleton[j].parent) markers_below_[j] += 1;
    // The other leg is near at rest, but says nothing about this one.
    std::vector<std::size_t> others(at_rest.size());
    std::iota(others.begin(), others.end(), 0);
    std::erase(others, m);
    std::ranges::sort(others, {}, [&](std::size_t other) {
      const bool same_part = part_of_joint_[actor_.markers[other].bone] == part_of_joint_[bone];
      return (at_rest[other] - at_rest[m]).norm() + (same_part ? 0 : 1);
    });
    others.resize(std::min(others.size(), kNeighbours));
    neighbours_.push_back(others);
  }
}

void MarkerIk::measure(std::span<const Sample> markers, const Pose& pose) {
  tree_.begin(pose);
  for (std::size_t m = 0; m < markers.size(); ++m) {
    const WornMarker& worn = actor_.markers[m];
    modelled_[m] = tree_.world()[worn.bone] * worn.offset;
    residuals_[m] = markers[m] ? (*markers[m] - modelled_[m]).norm() : -1;
  }
}

void MarkerIk::find_support(std::span<const Sample> markers, std::span<const double> trust) {
  std::ranges::fill(support_, 0);
  for (std::size_t m = 0; m < markers.size(); ++m) {
    if (markers[m]) support_[actor_.markers[m].bone] += trust.empty() ? 1 : trust[m];
  }
  for (JointIndex j = support_.size(); j-- > 0;) {
    if (j > 0) support_[actor_.skeleton[j].parent] += support_[j];
    support_[j] = markers_below_[j] > 0 ? support_[j] / markers_below_[j] : 1;
  }
}

// A whole limb that misses has moved; a marker that misses alone is wrong.
double MarkerIk::outlier_discount(std::size_t marker, double outlier_m) const {
  if (residuals_[marker] < outlier_m / 2) return 1;
  std::array<double, kNeighbours> around{};
  std::size_t count = 0;
  for (const std::size_t other : neighbours_[marker]) {
    if (residuals_[other] >= 0) around[count++] = residuals_[other];
  }
  if (count < 2) return 1;
  const double allowed = outlier_m + 3 * median_in_place(std::span(around).first(count));
  const double excess = (residuals_[marker] - outlier_m / 2) / allowed;
  return 1 / (1 + square(square(excess)) * square(excess) * 8);
}

[[gnu::flatten]] IkSummary MarkerIk::refine(std::span<const Sample> markers, Pose& pose,
                                            const IkOptions& options,
                                            std::span<const double> trust) {
  const Skeleton& skeleton = actor_.skeleton;
  find_support(markers, trust);
  std::ranges::copy(pose.rotations, start_.begin());
  measure(markers, pose);
  int steps = 0;
  for (bool done = false; !done && steps < options.max_steps; ++steps) {
    const double knee = square(options.knee_m);
    for (std::size_t m = 0; m < markers.size(); ++m) {
      weights_[m] = 0;
      if (!markers[m]) continue;
      weights_[m] = std::sqrt(knee / (knee + square(residuals_[m]))) *
                    outlier_discount(m, options.outlier_m) * (trust.empty() ? 1 : trust[m]);
      tree_.pull(actor_.markers[m].bone, modelled_[m], *markers[m] - modelled_[m], weights_[m]);
    }
    for (JointIndex j = 0; j < skeleton.size(); ++j) {
      // A joint that has lost its markers stays as it is, rather than drift to a T-pose.
      const double stiffness =
          options.stiffness * skeleton[j].stiffness * ease(2 * support_[j] - 0.5);
      tree_.turn(j, -small_turn(pose.rotations[j]), stiffness);
      const Vec3 back =
          steps == 0 ? Vec3::Zero() : small_turn(start_[j] * pose.rotations[j].conjugate());
      tree_.turn(j, back, options.damping + stiffness);
    }
    if (options.collide) collision_.push_apart(tree_);
    done = tree_.step(pose) < options.small_step && !tree_.met_limit();
    measure(markers, pose);
  }
  return summarise(steps);
}

IkSummary MarkerIk::summarise(int steps) {
  IkSummary summary{.steps = steps};
  double largest = 0;
  for (const double residual : residuals_) {
    if (residual < 0) continue;
    ++summary.seen;
    summary.mean_residual_m += residual < kMissed ? residual : kMissed;
    largest = std::max(largest, residual);
  }
  summary.mean_residual_m /= std::max(1.0, static_cast<double>(summary.seen));
  summary.worst_part_m = summary.mean_residual_m;
  for (std::size_t part = 0; part <= kTrunk && largest > kPlainlyGood; ++part) {
    std::size_t count = 0;
    for (std::size_t m = 0; m < residuals_.size(); ++m) {
      if (residuals_[m] >= 0 && part_of_joint_[actor_.markers[m].bone] == part) {
        scratch_[count++] = residuals_[m];
      }
    }
    summary.worst_part_m =
        std::max(summary.worst_part_m, median_in_place(std::span(scratch_).first(count)));
  }
  return summary;
}

// The rest pose, laid rigidly on the markers of the trunk and head, or on all if those are too few.
Pose MarkerIk::place_trunk(std::span<const Sample> markers) const {
  Pose pose = rest_pose(actor_.skeleton);
  const std::vector<Vec3> at_rest = marker_positions(actor_, pose);
  std::vector<Vec3> from;
  std::vector<Vec3> to;
  for (const bool trunk : {true, false}) {
    for (std::size_t m = 0; m < markers.size(); ++m) {
      if (markers[m] && (part_of_joint_[actor_.markers[m].bone] == kTrunk) == trunk) {
        from.emplace_back(at_rest[m] - pose.root_position);
        to.push_back(*markers[m]);
      }
    }
    if (from.size() >= 4) break;
  }
  const Rigid3 world_from_root = fit_rigid(from, to);
  pose.rotations[0] = world_from_root.rotation;
  pose.root_position = world_from_root.translation;
  return pose;
}

MarkerIk::PartCosts MarkerIk::part_costs() const {
  PartCosts costs{};
  for (std::size_t m = 0; m < residuals_.size(); ++m) {
    costs[part_of_joint_[actor_.markers[m].bone]] += std::clamp(residuals_[m], 0.0, kMissed);
  }
  return costs;
}

IkSummary MarkerIk::solve_cold(std::span<const Sample> markers, Pose& pose,
                               const IkOptions& options) {
  const Skeleton& skeleton = actor_.skeleton;
  const IkOptions rough{.max_steps = 4,
                        .small_step = 0.02,
                        .damping = 3e-3,
                        .knee_m = 0.05,
                        .outlier_m = 0.3,
                        .collide = false};
  IkOptions fine = options;
  fine.max_steps = 5;
  fine.small_step = 0.01;
  fine.knee_m = std::max(fine.knee_m, 0.02);
  fine.outlier_m = std::max(fine.outlier_m, 0.08);
  fine.collide = false;

  // The limbs get next to no say about the trunk until each has found its own way.
  std::vector<double> trust(markers.size());
  for (std::size_t m = 0; m < markers.size(); ++m) {
    trust[m] = part_of_joint_[actor_.markers[m].bone] == kTrunk ? 1 : 0.3;
  }
  const Pose trunk = place_trunk(markers);
  PartCosts lowest;
  lowest.fill(std::numeric_limits<double>::infinity());
  pose = trunk;
  // Fractions of each limb joint's range: twist, then the two swings. Limbs are tried all at once.
  constexpr std::array<std::array<double, 3>, 12> kStarts{{{0, 0, 0},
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
  for (const auto& [twist, side, third] : kStarts) {
    Pose trial = pose;
    for (JointIndex j = 1; j < skeleton.size(); ++j) {
      if (part_of_joint_[j] == kTrunk || skeleton[j].kind == JointKind::kFixed) continue;
      trial.rotations[j] = Quat::Identity();
      if (skeleton[j].kind == JointKind::kHinge) {
        trial.rotations[j] = Quat::Identity().slerp(0.5, skeleton[j].limits.at(0, 0, 0));
      } else if (part_of_joint_[skeleton[j].parent] == kTrunk) {
        trial.rotations[j] = skeleton[j].limits.at(twist, side, third);
      }
    }
    tree_.forget_limits();
    refine(markers, trial, rough, trust);
    refine(markers, trial, rough, trust);
    refine(markers, trial, fine, trust);
    PartCosts costs = part_costs();
    costs[kTrunk] = std::accumulate(costs.begin(), costs.end(), 0.0);
    for (JointIndex j = 0; j < skeleton.size(); ++j) {
      if (costs[part_of_joint_[j]] < lowest[part_of_joint_[j]])
        pose.rotations[j] = trial.rotations[j];
    }
    if (costs[kTrunk] < lowest[kTrunk]) pose.root_position = trial.root_position;
    for (std::size_t part = 0; part <= kTrunk; ++part)
      lowest[part] = std::min(lowest[part], costs[part]);
  }
  tree_.forget_limits();
  refine(markers, pose, fine);
  fine = options;
  fine.small_step = 0.002;
  refine(markers, pose, fine);
  return refine(markers, pose, fine);
}

}  // namespace sinew
