#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "core/body/character.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {

// How a program names and lays out its rigs. In a name, '#' stands for the side.
struct Convention {
  std::string name;
  std::array<std::string, 2> sides;
  // Each of these is a list with commas between its names.
  // The hips, the spine, the neck's joints and the head.
  std::string trunk;
  // Collar bone, upper arm, forearm and hand; thigh, shin, foot and toes.
  std::string arm, leg;
  // With '%' for the joint's number.
  std::string fingers;
  int neck_joints = 1;
  // What is added to a limb bone's name for a twist bone in its chain, or beside it.
  std::string twist_in_chain, twist_beside;
  std::string metacarpal;
  bool end_bones = false;
  // A Biped's legs hang from its spine, and its arms from its neck.
  bool limbs_hang_higher = false;
};

inline void PrintTo(const Convention& convention, std::ostream* out) { *out << convention.name; }

const std::vector<Convention>& conventions();

struct RigOptions {
  // 0 is an adult in a T-pose. Others vary the proportions, the pose and the order of the joints.
  unsigned seed = 0;
  // Hair, a tail, a skirt, wings and IK bones.
  bool extras = false;
  bool fingers = true;
  bool feet_under_root = false;
  bool legs_under_root = false;
};

// In metres, with Y up and facing +Z. Its `bones` are the true ones, without the upper spine.
Character make_rig(const Convention& convention, const RigOptions& options = {});

Character without_names(Character rig);
Character transformed(Character rig, const Mat3& linear);

}  // namespace sinew::test
