#include "core/physics/spring_rig.hpp"

namespace sinew::inline core {

void SpringRig::add(JointIndex joint, Bone bone) {
  if (bone.tail.norm() > 1e-5) bones[joint] = std::move(bone);
}

void SpringRig::add_tree(const Skeleton& skeleton, JointIndex root, const Bone& like) {
  constexpr double kLeafTail = 0.07;
  for (JointIndex j = root; j < skeleton.size(); ++j) {
    if (!skeleton.is_below(j, root)) continue;
    Bone bone = like;
    bone.tail = skeleton.next_joint(j) || skeleton[j].tip
                    ? skeleton.bone(j)
                    : Vec3(kLeafTail * skeleton[j].offset.normalized());
    add(j, std::move(bone));
  }
}

}  // namespace sinew::inline core
