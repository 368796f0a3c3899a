#pragma once

#include <vector>

#include "core/retarget/pairing.hpp"

namespace sinew::inline core {

// Which rotations of the source each part of the target takes.
class RotationMap {
 public:
  explicit RotationMap(const Pairing& pair);

  // The trunk, the head and the limbs. A spine of other joints takes the bend at the same heights.
  void rotate_body(Pairing& pair) const;

  // Once the limbs are placed: forearm twist, fingers and followers. `flattened` is how much each
  // hand lies on the floor, which opens fingers that the source does not have.
  void rotate_details(Pairing& pair, const std::array<double, 2>& flattened, bool cut);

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
  };

  void add_chain(const Pairing& pair, std::vector<JointIndex> Anatomy::* chain);
  void add_finger(const Pairing& pair, std::size_t side, std::size_t finger);
  void spread_twist(Pairing& pair, std::size_t side, bool cut);

  std::vector<Blend> blends_;
  std::array<std::vector<Knuckle>, 2> knuckles_;
  // Of each hand against its elbow, kept continuous past half a turn.
  std::array<double, 2> roll_{};
};

}  // namespace sinew::inline core
