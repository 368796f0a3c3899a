#include "core/fingers/hand_model.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

#include "core/ik/losses.hpp"
#include "core/math/rotation.hpp"

namespace sinew::inline core {
namespace {

constexpr double kLongestFingerStep = 0.6;
// Stands in for an angle that is pressed against the end of its range.
constexpr double kPressedPrecision = 1e6;

}  // namespace

HandModel::HandModel(const Actor& actor, JointIndex wrist) : hand(wrist) {
  const Skeleton& skeleton = actor.skeleton;
  const auto bone_of = [&](JointIndex j) -> std::size_t {
    return std::ranges::find(bones, j, &Bone::joint) - bones.begin();
  };
  for (JointIndex j = hand + 1; j < skeleton.size(); ++j) {
    if (role_of(skeleton, j) != SegmentRole::kFinger || !skeleton.is_below(j, hand)) continue;
    Bone bone{j, kNoJoint, finger_count, skeleton[j].offset, std::ssize(angles_)};
    if (skeleton[j].parent == hand) {
      ++finger_count;
    } else {
      bone.parent = bone_of(skeleton[j].parent);
      bone.finger = bones[bone.parent].finger;
    }
    std::ranges::copy(template_of(skeleton).segments[j].angles, std::back_inserter(angles_));
    finger_of_angle_.resize(angles_.size(), bone.finger);
    bone.end_angle = std::ssize(angles_);
    bones.push_back(bone);
  }
  for (std::size_t m = 0; m < actor.markers.size(); ++m) {
    const std::size_t bone = bone_of(actor.markers[m].bone);
    if (bone < bones.size()) markers.push_back({m, bone, actor.markers[m].offset});
  }
  placed_.resize(bones.size());
  axes_.resize(angles_.size());
  modelled_.resize(markers.size());

  // Each row turns the excursions into one angle's own noise, in sigmas.
  const auto count = std::ssize(angles_);
  Eigen::MatrixXd whitening = Eigen::MatrixXd::Identity(count, count);
  mean_.resize(count);
  for (Eigen::Index a = 0; a < count; ++a) {
    mean_[a] = angles_[a].mean;
    for (const auto& [leader, share] : angles_[a].couplings)
      whitening(a, static_cast<Eigen::Index>(leader)) -= share;
    whitening.row(a) /= angles_[a].sigma;
  }
  const auto inverse = [&](const Eigen::MatrixXd& matrix) -> Eigen::MatrixXd {
    return Eigen::LLT<Eigen::MatrixXd>(matrix).solve(Eigen::MatrixXd::Identity(count, count));
  };
  const Eigen::MatrixXd precision = whitening.transpose() * whitening;
  Eigen::MatrixXd covariance = inverse(precision);
  for (Eigen::Index a = 0; a < count; ++a) {
    for (Eigen::Index b = 0; b < count; ++b)
      covariance(a, b) *= finger_of_angle_[a] == finger_of_angle_[b] ? 1 : 0;
  }
  precision_ = precision;
  own_precision_ = inverse(covariance);
}

HandModel::Angles HandModel::within_range(Angles angles) const {
  for (Eigen::Index a = 0; a < angles.size(); ++a)
    angles[a] = std::clamp(angles[a], angles_[a].range.low, angles_[a].range.high);
  return angles;
}

HandModel::Angles HandModel::random_angles(Random& random, double spread) const {
  Angles angles = mean_;
  for (Eigen::Index a = 0; a < angles.size(); ++a) {
    angles[a] += random.normal(spread * angles_[a].sigma);
    for (const auto& [leader, share] : angles_[a].couplings)
      angles[a] += share * (angles[static_cast<Eigen::Index>(leader)] - angles_[leader].mean);
    angles[a] = std::clamp(angles[a], angles_[a].range.low, angles_[a].range.high);
  }
  return angles;
}

double HandModel::surprise(const Angles& angles) const {
  const Angles excursion = angles - mean_;
  return excursion.dot(precision_.lazyProduct(excursion)) / 2;
}

double HandModel::surprise(const Angles& angles, std::size_t finger) const {
  Angles excursion = angles - mean_;
  for (Eigen::Index a = 0; a < angles.size(); ++a)
    excursion[a] *= finger_of_angle_[a] == finger ? 1 : 0;
  return excursion.dot(own_precision_.lazyProduct(excursion)) / 2;
}

Quat HandModel::rotation_of(const Bone& bone, const Angles& angles) const {
  Quat rotation = Quat::Identity();
  for (Eigen::Index a = bone.first_angle; a < bone.end_angle; ++a)
    rotation *= about(angles_[a].axis, angles[a]);
  return rotation;
}

void HandModel::pose(const Angles& angles) {
  for (std::size_t b = 0; b < bones.size(); ++b) {
    Placement& placed = placed_[b] =
        bones[b].parent == kNoJoint ? Placement() : placed_[bones[b].parent];
    placed.position = placed * bones[b].offset;
    for (Eigen::Index a = bones[b].first_angle; a < bones[b].end_angle; ++a) {
      axes_[a] = placed.rotation * angles_[a].axis;
      placed.rotation *= Eigen::AngleAxisd(angles[a], angles_[a].axis).toRotationMatrix();
    }
  }
  for (std::size_t m = 0; m < markers.size(); ++m)
    modelled_[m] = placed_[markers[m].bone] * markers[m].offset;
}

Eigen::Matrix<double, 3, Eigen::Dynamic, 0, 3, HandModel::kMostAngles> HandModel::jacobian(
    std::size_t marker) const {
  Eigen::Matrix<double, 3, Eigen::Dynamic, 0, 3, kMostAngles> columns;
  columns.setZero(3, mean_.size());
  for (std::size_t b = markers[marker].bone; b != kNoJoint; b = bones[b].parent) {
    for (Eigen::Index a = bones[b].first_angle; a < bones[b].end_angle; ++a)
      columns.col(a) = axes_[a].cross(modelled_[marker] - placed_[b].position);
  }
  return columns;
}

void HandModel::normal_equations(std::span<const Sample> seen, const Angles& angles,
                                 const HandSolveOptions& options, AngleMatrix& matrix,
                                 Angles& gradient) const {
  matrix = precision_;
  gradient = precision_.lazyProduct(mean_ - angles);
  const CauchyLoss loss{options.loss_scale * options.sigma_m};
  for (std::size_t m = 0; m < markers.size(); ++m) {
    if (!seen[m]) continue;
    const Vec3 residual = *seen[m] - modelled_[m];
    const double weight = loss.weight(residual.squaredNorm()) / square(options.sigma_m);
    const auto columns = jacobian(m);
    std::size_t knuckle = markers[m].bone;
    while (bones[knuckle].parent != kNoJoint) knuckle = bones[knuckle].parent;
    const Eigen::Index end = bones[markers[m].bone].end_angle;
    for (Eigen::Index a = bones[knuckle].first_angle; a < end; ++a) {
      gradient[a] += weight * columns.col(a).dot(residual);
      for (Eigen::Index b = bones[knuckle].first_angle; b < end; ++b)
        matrix(a, b) += weight * columns.col(a).dot(columns.col(b));
    }
  }
  for (Eigen::Index a = 0; a < angles.size(); ++a) {
    if (gradient[a] > 0 ? angles[a] >= angles_[a].range.high : angles[a] <= angles_[a].range.low)
      matrix(a, a) += kPressedPrecision;
  }
}

double HandModel::solve(std::span<const Sample> seen, Angles& angles,
                        const HandSolveOptions& options) {
  const Angles start = angles;
  Angles holds = Angles::Zero(angles.size());
  for (std::size_t m = 0; m < markers.size() && options.hold > 0; ++m) {
    for (Eigen::Index a = 0; a < angles.size() && !seen[m]; ++a) {
      if (finger_of_angle_[a] == bones[markers[m].bone].finger) holds[a] = options.hold;
    }
  }
  AngleMatrix matrix;
  Angles step;
  pose(angles);
  for (int count = 0; count < options.max_steps; ++count) {
    normal_equations(seen, angles, options, matrix, step);
    matrix.diagonal() += holds;
    step += holds.cwiseProduct(start - angles);
    Eigen::LLT<Eigen::Ref<AngleMatrix>>(matrix).solveInPlace(step);
    angles = within_range(angles + step.cwiseMin(kLongestFingerStep).cwiseMax(-kLongestFingerStep));
    pose(angles);
    if (step.cwiseAbs().maxCoeff() < options.small_step) break;
  }
  const CauchyLoss loss{options.loss_scale * options.sigma_m};
  double cost = surprise(angles);
  for (std::size_t m = 0; m < markers.size(); ++m) {
    if (seen[m])
      cost += loss.cost((*seen[m] - modelled_[m]).squaredNorm()) / square(options.sigma_m);
  }
  return cost;
}

void HandModel::apply(const Angles& angles, Pose& whole) const {
  for (const Bone& bone : bones) whole.rotations[bone.joint] = rotation_of(bone, angles);
}

std::vector<HandModel> hands_of(const Actor& actor) {
  const Skeleton& skeleton = actor.skeleton;
  std::vector<HandModel> hands;
  for (JointIndex j = 1; j < skeleton.size(); ++j) {
    const JointIndex parent = skeleton[j].parent;
    if (role_of(skeleton, j) == SegmentRole::kFinger &&
        role_of(skeleton, parent) != SegmentRole::kFinger &&
        std::ranges::count(hands, parent, &HandModel::hand) == 0)
      hands.emplace_back(actor, parent);
  }
  return hands;
}

}  // namespace sinew::inline core
