#include "core/solve/foot_planter.hpp"

#include <algorithm>

#include "core/math/rotation.hpp"

namespace sinew {
namespace {

// What it costs to disturb each part, counted in markers (and their distances from the joint).
constexpr double kRootWeight = 25;
constexpr std::array kTurnWeights{10.0, 0.04, 0.015, 1e-4, 0.04, 0.015, 1e-4};
// A knee within this angle of straight must swing far to change the leg's length, so it is stiffer.
constexpr double kStraightKnee = radians(35);
constexpr double kStraightKneeWeight = 0.15;
constexpr double kFootWeight = 3e3;
constexpr std::array<JointIndex, 2> kAnkles{3, 6};
constexpr double kToeSeconds = 0.12;
constexpr int kMostPlantSteps = 6;
// After a step below this, in radians, the foot is within 0.05 mm.
constexpr double kSmallPlantStep = 0.015;

std::vector<JointIndex> root_and_legs(const std::array<Leg, 2>& legs) {
  return {0, legs[0].hip, legs[0].knee, legs[0].ankle, legs[1].hip, legs[1].knee, legs[1].ankle};
}

Skeleton part_of(const Skeleton& figure, const std::vector<JointIndex>& joints) {
  Skeleton part;
  for (const JointIndex j : joints) {
    part.joints.push_back(figure[j]);
    if (j > 0)
      part.joints.back().parent = std::ranges::find(joints, figure[j].parent) - joints.begin();
  }
  return part;
}

}  // namespace

FootPlanter::FootPlanter(const Skeleton& figure, double rate)
    : figure_(figure),
      legs_(legs_of(figure)),
      locks_{FootLock(legs_[0], rate), FootLock(legs_[1], rate)},
      toe_step_(1 / (kToeSeconds * rate)),
      joints_(root_and_legs(legs_)),
      tree_(part_of(figure, joints_)),
      legs_pose_(rest_pose(tree_.skeleton())) {}

void FootPlanter::plant(PoseFrame& frame) {
  const std::array world_from_feet{world_from_joint(figure_, frame.pose, legs_[0].ankle),
                                   world_from_joint(figure_, frame.pose, legs_[1].ankle)};
  std::array<Rigid3, 2> shown;
  for (std::size_t side = 0; side < 2; ++side) {
    if (frame.stamp.cut || !started_)
      locks_[side].restart(world_from_feet[side], world_from_feet[side]);
    shown[side] = locks_[side].next(world_from_feet[side], frame.feet[side].hold);
  }
  started_ = true;
  place(frame, shown);
}

// Toes that no marker moves lie flat while the foot rolls over them, rather than enter the ground.
void FootPlanter::bend_toes(PoseFrame& frame, std::size_t side, const Quat& world_from_foot) {
  const Joint& toes = figure_[legs_[side].toes];
  Quat& rotation = frame.pose.rotations[legs_[side].toes];
  double& pressed = toes_pressed_[side];
  pressed = std::clamp(pressed + (frame.feet[side].toe ? toe_step_ : -toe_step_), 0.0, 1.0);
  if (toes.kind != JointKind::kFixed || rotation.x() != 0 || pressed == 0) return;
  const double dip = -(world_from_foot * Vec3::UnitZ()).y();
  if (dip <= 0) return;
  rotation = small_rotation(Vec3(-dip * ease(pressed), 0, 0));
  toes.limits.clamp(rotation);
}

[[gnu::flatten]] void FootPlanter::place(PoseFrame& frame,
                                         const std::array<Rigid3, 2>& world_from_feet) {
  Pose& pose = frame.pose;
  for (std::size_t side = 0; side < 2; ++side)
    bend_toes(frame, side, world_from_feet[side].rotation);
  legs_pose_.root_position = pose.root_position;
  for (std::size_t i = 0; i < joints_.size(); ++i)
    legs_pose_.rotations[i] = pose.rotations[joints_[i]];
  tree_.forget_limits();
  for (int step = 0; step < kMostPlantSteps; ++step) {
    tree_.begin(legs_pose_);
    tree_.pull(0, legs_pose_.root_position, pose.root_position - legs_pose_.root_position,
               kRootWeight);
    for (std::size_t i = 0; i < joints_.size(); ++i) {
      tree_.turn(i, small_turn(pose.rotations[joints_[i]] * legs_pose_.rotations[i].conjugate()),
                 kTurnWeights[i]);
    }
    for (std::size_t side = 0; side < 2; ++side) {
      const JointIndex knee = kAnkles[side] - 1;
      const Quat& posed = pose.rotations[joints_[knee]];
      tree_.turn(knee, small_turn(posed * legs_pose_.rotations[knee].conjugate()),
                 kStraightKneeWeight * ease(1 - small_turn(posed).norm() / kStraightKnee));
      const Placement& foot = tree_.world()[kAnkles[side]];
      const Rigid3& goal = world_from_feet[side];
      tree_.pull(kAnkles[side], foot.position, goal.translation - foot.position, kFootWeight);
      // Weakly, so that an ankle at its limit tilts the foot rather than wrench the leg.
      tree_.spin(kAnkles[side], small_turn(goal.rotation * Quat(foot.rotation).conjugate()), 0.05);
    }
    if (tree_.step(legs_pose_) < kSmallPlantStep && !tree_.met_limit()) break;
  }
  pose.root_position = legs_pose_.root_position;
  for (std::size_t i = 0; i < joints_.size(); ++i)
    pose.rotations[joints_[i]] = legs_pose_.rotations[i];
}

void plant_feet(Motion& motion) {
  const std::vector<Rigid3> left = plan_foot(motion, 0);
  const std::vector<Rigid3> right = plan_foot(motion, 1);
  FootPlanter planter(motion.skeleton, motion.rate);
  for (std::size_t f = 0; f < motion.frames.size(); ++f)
    planter.place(motion.frames[f], {left[f], right[f]});
}

}  // namespace sinew
