#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

namespace sinew::inline core {

struct HumanoidBone {
  // HumanIK's, as in "LeftHandThumb1".
  std::string name;
  // The bone before it, which a rig may lack. Empty for the hips.
  std::string parent;
  // "leftThumbProximal" and "leftThumbMetacarpal".
  std::string vrm0, vrm1;
  bool required = false;
};

inline constexpr std::array<std::string_view, 5> kFingerNames{"Thumb", "Index", "Middle", "Ring",
                                                              "Pinky"};

// The 55 bones of VRM, each after its parent.
const std::vector<HumanoidBone>& humanoid_bones();

// Null if there is none of that HumanIK name.
const HumanoidBone* humanoid_bone(std::string_view name);

// (0, 1, 0) is "LeftHandIndex1".
std::string finger_bone_name(std::size_t side, std::size_t finger, std::size_t segment);

}  // namespace sinew::inline core
