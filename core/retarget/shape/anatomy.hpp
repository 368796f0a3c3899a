#pragma once

#include <array>
#include <vector>

#include "core/body/character.hpp"

namespace sinew::inline core {

// Shoulder, elbow and wrist, or hip, knee and ankle.
struct LimbJoints {
  JointIndex upper = kNoJoint;
  JointIndex lower = kNoJoint;
  JointIndex end = kNoJoint;
};

// A character's joints as the parts of a body, however its file hangs them together.
struct Anatomy {
  // From the hand outward; kNoJoint for a joint that the rig lacks.
  using Finger = std::array<JointIndex, 3>;
  struct Twist {
    JointIndex joint = 0;
    // How much of the hand's roll it takes.
    double share = 0;
  };
  struct Side {
    LimbJoints arm, leg;
    // These two may be kNoJoint.
    JointIndex clavicle = kNoJoint;
    JointIndex toes = kNoJoint;
    // The thumb first.
    std::array<Finger, 5> fingers{};
    std::vector<Twist> twists;
  };

  // Throws std::invalid_argument if the hips, the head or a joint of a limb is not among its bones.
  explicit Anatomy(const Character& character);

  JointIndex hips() const { return spine.front(); }
  // The joint that carries the arms.
  JointIndex chest() const { return spine.back(); }
  JointIndex head() const { return neck.back(); }
  bool has(JointIndex joint) const { return joint == hips() || leader[joint] != kNoJoint; }

  // From the hips to the chest, and from the chest to the head, with the unnamed joints between.
  std::vector<JointIndex> spine, neck;
  std::array<Side, 2> sides;
  // Joints outside the body that move with a part of it, such as Unreal's ik_ bones.
  std::vector<JointIndex> followers;
  // Per joint, the part that it hangs from; kNoJoint for the hips and for what is no part.
  std::vector<JointIndex> leader;
  // Per part, from its leader at rest.
  std::vector<Vec3> rest_offset;
  // Every part, each after its leader.
  std::vector<JointIndex> order;
};

// The joint that carries the body: a humanoid's hips, or else the first joint that branches.
JointIndex pelvis_of(const Character& character);
// In the order of PoseFrame::feet. A rig that is no humanoid has none.
std::vector<JointIndex> ankles_of(const BoneMap& bones);

// A character without a skin, from a skeleton whose joints have HumanIK names.
Character named_character(const Skeleton& skeleton);

// In the world, for every joint.
std::vector<Vec3> rest_positions(const Skeleton& skeleton);

}  // namespace sinew::inline core
