#include "core/humanoid/humanoid.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/humanoid/bearings.hpp"
#include "core/humanoid/body_parts.hpp"
#include "core/humanoid/bone_names.hpp"
#include "core/math/statistics.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kSampledMotionPoses = 24;

// Whether a guess has a hinted bone on the wrong side of it, along the spine or a finger.
bool crosses_hint(const RigShape& rig, const std::string& bone, JointIndex joint) {
  const auto precedes = [](const std::string& first, const std::string& second) {
    const HumanoidBone* above = humanoid_bone(second);
    while (above != nullptr && above->name != first) above = humanoid_bone(above->parent);
    return above != nullptr;
  };
  return std::ranges::any_of(rig.hinted(), [&](const auto& hint) {
    const auto& [other, taken] = hint;
    if (taken == kNoJoint || taken == joint) return taken == joint;
    if (bone.find("Hand") != std::string::npos && !rig.in_line(joint, taken)) {
      // Another joint of this finger is on another chain.
      return other.substr(0, other.size() - 1) == bone.substr(0, bone.size() - 1);
    }
    return (precedes(bone, other) && rig.is_below(joint, taken)) ||
           (precedes(other, bone) && rig.is_below(taken, joint));
  });
}

void apply_hinted_bones(const RigShape& rig, BoneMap& bones) {
  std::erase_if(bones, [&](const auto& guess) {
    return rig.hinted().contains(guess.first) || crosses_hint(rig, guess.first, guess.second);
  });
  for (const auto& [bone, joint] : rig.hinted()) {
    if (joint != kNoJoint) bones[bone] = joint;
  }
  for (const HumanoidBone& bone : humanoid_bones()) {
    if (bone.required && !bones.contains(bone.name)) {
      throw std::invalid_argument("the bones that are given leave no joint to be " + bone.name);
    }
  }
}

Humanoid humanoid_of(const Skeleton& skeleton, const std::vector<Pose>& poses, const Skin& skin,
                     const HumanoidHints& hints) {
  const RigShape rig(skeleton, poses, skin, hints);
  HumanoidPlan plan = find_body_plan(rig);
  Humanoid found;
  if (plan.named() < 12 && plan.hinted() < 12) {
    found.guesses.emplace_back("some or all of its limbs were found by their shape, not by name");
  }
  put_left_first(rig, hints, plan, found.guesses);
  add_trunk_bones(rig, plan, found.bones);
  for (std::size_t side = 0; side < 2; ++side) {
    for (std::size_t i = 0; i < 3; ++i) {
      found.bones[limb_bone_name(LimbKind::kArm, side, i)] = plan.arms.limbs[side].joints[i];
      found.bones[limb_bone_name(LimbKind::kLeg, side, i)] = plan.legs.limbs[side].joints[i];
    }
    add_toe_bone(rig, plan.legs.limbs[side], side, found.bones);
    add_finger_bones(rig, plan.arms.limbs[side].joints[2], side, found.bones);
  }
  apply_hinted_bones(rig, found.bones);

  const bool at_rest = poses.size() == 1;
  found.world_from_file =
      (at_rest ? world_from_rest : world_from_motion)(rig, plan, hints, found.guesses);
  const double span = plan.legs.length() + plan.trunk_length(rig) +
                      plan.from_shoulders(rig, found.bones.at("Head")).norm();
  found.metres_per_unit = hints.metres_per_unit
                              ? *hints.metres_per_unit
                              : (at_rest ? character_unit : performer_unit)(span, found.guesses);
  return found;
}

void require_joints(const Skeleton& skeleton) {
  if (skeleton.size() == 0) throw std::invalid_argument("it has no joints");
}

}  // namespace

Humanoid find_humanoid(const Skeleton& rest, const Skin& skin, const HumanoidHints& hints) {
  require_joints(rest);
  return humanoid_of(rest, {rest_pose(rest)}, skin, hints);
}

Humanoid find_humanoid(const Motion& motion, const HumanoidHints& hints) {
  require_joints(motion.skeleton);
  if (motion.frames.empty()) throw std::invalid_argument("the motion has no frames");
  std::vector<Pose> poses;
  for (const std::size_t frame : spaced_indices(motion.frames.size(), kSampledMotionPoses)) {
    poses.push_back(motion.frames[frame].pose);
  }
  // One pose alone would be taken for a rest pose.
  if (poses.size() == 1) poses.push_back(poses.front());
  return humanoid_of(motion.skeleton, poses, {}, hints);
}

}  // namespace sinew::inline core
