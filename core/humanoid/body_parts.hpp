#pragma once

#include "core/humanoid/body_plan.hpp"

namespace sinew::inline core {

// Each adds bones to a map, for a plan whose first limbs are the left ones.

// Hips, spine, neck, head, eyes, jaw and collar bones.
void add_trunk_bones(const RigShape& rig, const HumanoidPlan& plan, BoneMap& bones);
void add_toe_bone(const RigShape& rig, const LimbChoice& leg, std::size_t side, BoneMap& bones);
void add_finger_bones(const RigShape& rig, JointIndex hand, std::size_t side, BoneMap& bones);

}  // namespace sinew::inline core
