#pragma once

#include <span>
#include <vector>

#include "core/retarget/pairing.hpp"

namespace sinew::inline core {

// A finger's bone against the hand, in a Stance. `closed` is as in a HandPose.
Quat curled_finger(std::size_t side, std::size_t finger, std::size_t bone, double closed);

// Which rotations of the source each part of the target takes.
class RotationMap {
 public:
  RotationMap(const Pairing& pair, const BoneMap& target_bones);

  // The trunk, the head and the limbs. A spine of other joints takes the bend at the same heights.
  void rotate_body(Pairing& pair) const;

  // Fingers that the source does not move close on a grip, and all open as they are `flattened`.
  void rotate_fingers(Pairing& pair, std::size_t side, double flattened, double gripping) const;
  // Once the limbs are placed: forearm twist and followers.
  void rotate_details(Pairing& pair, bool cut);

 private:
  // A rotation between those of two of the source's joints.
  struct Blend {
    JointIndex joint = 0;
    JointIndex from = 0;
    JointIndex to = 0;
    double share = 0;
  };
  // Either a joint of the source's finger, or a rotation from the hand.
  struct Knuckle {
    JointIndex joint = 0;
    JointIndex source = kNoJoint;
    Quat relaxed = Quat::Identity();
    Quat gripping = Quat::Identity();
  };
  // One of the profile's, which turns these joints as one.
  struct Offset {
    Quat rotation;
    std::vector<JointIndex> moved;
    // Whose axes it is about.
    JointIndex axes = 0;
  };

  void add_chain(const Pairing& pair, std::vector<JointIndex> Anatomy::* chain);
  void add_finger(const Pairing& pair, std::size_t side, std::size_t finger);
  void add_offset(const Pairing& pair, JointIndex joint, const Quat& rotation, JointIndex axes);
  static void apply(std::span<const Offset> offsets, Stance& stance);
  void spread_twist(Pairing& pair, std::size_t side, bool cut);

  std::vector<Blend> blends_;
  std::vector<Offset> offsets_;
  // By side.
  std::vector<std::vector<Knuckle>> knuckles_;
  std::vector<std::vector<Offset>> finger_offsets_;
  // Of each hand against its elbow, kept continuous past half a turn.
  std::vector<double> roll_;
};

}  // namespace sinew::inline core
