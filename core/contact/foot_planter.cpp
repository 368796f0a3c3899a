#include "core/contact/foot_planter.hpp"

#include <algorithm>

#include "core/math/rotation.hpp"
#include "core/math/vectorised.hpp"

namespace sinew::inline core {
namespace {

// What it costs to disturb each part, counted in markers (and their distances from the joint).
constexpr double kRootWeight = 25;
constexpr double kTrunkWeight = 10;
constexpr double kHipWeight = 0.04;
constexpr double kKneeWeight = 0.015;
constexpr double kAnkleWeight = 1e-4;
// A knee within this angle of straight must swing far to change the leg's length, so it is stiffer.
constexpr double kStraightKnee = radians(35);
constexpr double kStraightKneeWeight = 0.15;
constexpr double kFootWeight = 3e3;
// Weak, so that an ankle at its limit tilts the foot rather than wrench the leg.
constexpr double kFootRotationWeight = 0.05;
constexpr double kToeSeconds = 0.12;
constexpr int kMostPlantSteps = 6;
// After a step below this, in radians, the foot is within 0.05 mm.
constexpr double kSmallPlantStep = 0.015;

std::vector<JointIndex> legs_and_above(const Skeleton& skeleton, const std::vector<Leg>& legs) {
  std::vector<JointIndex> joints{0};
  for (JointIndex j = 1; j < skeleton.size(); ++j) {
    if (std::ranges::any_of(legs, [&](const Leg& leg) { return skeleton.is_below(leg.ankle, j); }))
      joints.push_back(j);
  }
  return joints;
}

}  // namespace

FootPlanter::FootPlanter(const Skeleton& skeleton, double rate)
    : skeleton_(skeleton),
      legs_(legs_of(skeleton)),
      toe_step_(1 / (kToeSeconds * rate)),
      joints_(legs_and_above(skeleton, legs_)),
      tree_(sub_skeleton(skeleton, joints_)),
      legs_pose_(rest_pose(tree_.skeleton())),
      given_(joints_.size()),
      weights_(joints_.size(), kTrunkWeight) {
  const auto own = [&](JointIndex j) -> JointIndex {
    return std::ranges::find(joints_, j) - joints_.begin();
  };
  for (const Leg& leg : legs_) {
    locks_.emplace_back(leg, rate);
    weights_[own(leg.hip)] = kHipWeight;
    weights_[own(leg.ankle)] = kAnkleWeight;
    places_.push_back({own(leg.ankle), {}, kFootWeight, kFootRotationWeight});
  }
  places_.push_back({0, {}, kRootWeight});
}

void FootPlanter::plant(PoseFrame& frame) {
  std::array<Rigid3, kMostFeet> shown;
  for (std::size_t foot = 0; foot < legs_.size(); ++foot) {
    const Rigid3 posed = world_from_joint(skeleton_, frame.pose, legs_[foot].ankle);
    if (frame.stamp.cut || !started_) locks_[foot].restart(posed, posed);
    shown[foot] = locks_[foot].next(posed, frame.feet[foot].hold);
  }
  started_ = true;
  place(frame, shown);
}

// Toes that no marker moves lie flat while the foot rolls over them, rather than enter the ground.
void FootPlanter::bend_toes(PoseFrame& frame, std::size_t foot, const Quat& world_from_foot) {
  const Joint& toes = skeleton_[legs_[foot].toes];
  Quat& rotation = frame.pose.rotations[legs_[foot].toes];
  double& pressed = toes_pressed_[foot];
  pressed = std::clamp(pressed + (frame.feet[foot].toe ? toe_step_ : -toe_step_), 0.0, 1.0);
  if (toes.kind != JointKind::kFixed || rotation.x() != 0 || pressed == 0) return;
  const double dip = -(world_from_foot * Vec3::UnitZ()).y();
  if (dip <= 0) return;
  rotation = small_rotation(Vec3(-dip * ease(pressed), 0, 0));
  toes.limits.clamp(rotation);
}

void FootPlanter::place(PoseFrame& frame, std::span<const Rigid3> world_from_feet) {
  vectorised([&] {
    Pose& pose = frame.pose;
    for (std::size_t i = 0; i < joints_.size(); ++i) given_[i] = pose.rotations[joints_[i]];
    for (std::size_t foot = 0; foot < legs_.size(); ++foot) {
      bend_toes(frame, foot, world_from_feet[foot].rotation);
      places_[foot].target = world_from_feet[foot];
      const JointIndex knee = tree_.skeleton()[places_[foot].bone].parent;
      weights_[knee] =
          kKneeWeight + kStraightKneeWeight *
                            ease(1 - small_rotation_vector(given_[knee]).norm() / kStraightKnee);
    }
    places_.back().target.translation = legs_pose_.root_position = pose.root_position;
    legs_pose_.rotations = given_;
    tree_.forget_limits();
    solve_ik(tree_, legs_pose_, {kMostPlantSteps, kSmallPlantStep}, kNothingToPrepare,
             RotationTerm{weights_, given_}, TermList<PlacementTerm>{places_});
    pose.root_position = legs_pose_.root_position;
    for (std::size_t i = 0; i < joints_.size(); ++i)
      pose.rotations[joints_[i]] = legs_pose_.rotations[i];
  });
}

void place_feet(Motion& motion, const std::function<std::vector<Rigid3>(std::size_t)>& path_of) {
  std::vector<std::vector<Rigid3>> paths(legs_of(motion.skeleton).size());
  for (std::size_t foot = 0; foot < paths.size(); ++foot) paths[foot] = path_of(foot);
  FootPlanter planter(motion.skeleton, motion.rate);
  std::vector<Rigid3> places(paths.size());
  for (std::size_t f = 0; f < motion.frames.size(); ++f) {
    std::ranges::transform(paths, places.begin(), [&](const auto& path) { return path[f]; });
    planter.place(motion.frames[f], places);
  }
}

void plant_feet(Motion& motion) {
  place_feet(motion, [&](std::size_t foot) { return plan_foot(motion, foot); });
}

}  // namespace sinew::inline core
