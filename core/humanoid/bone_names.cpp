#include "core/humanoid/bone_names.hpp"

#include <algorithm>

#include "core/body/skeleton.hpp"
#include "core/text/letters.hpp"

namespace sinew::inline core {
namespace {

void add_sided_bones(std::size_t side, std::vector<HumanoidBone>& bones) {
  const std::string vrm_side = lower_case(kSides.at(side));
  const auto add = [&](const char* name, const std::string& parent, const char* vrm,
                       bool required) {
    bones.push_back({sided(side, name), parent, vrm_side + vrm, vrm_side + vrm, required});
  };
  add("Eye", "Head", "Eye", false);
  add("UpLeg", "Hips", "UpperLeg", true);
  add("Leg", bones.back().name, "LowerLeg", true);
  add("Foot", bones.back().name, "Foot", true);
  add("ToeBase", bones.back().name, "Toes", false);
  add("Shoulder", "Spine2", "Shoulder", false);
  add("Arm", bones.back().name, "UpperArm", true);
  add("ForeArm", bones.back().name, "LowerArm", true);
  add("Hand", bones.back().name, "Hand", true);

  constexpr std::array kVrmFingers{"Thumb", "Index", "Middle", "Ring", "Little"};
  constexpr std::array kVrmSegments{"Proximal", "Intermediate", "Distal"};
  constexpr std::array kVrm1Thumb{"Metacarpal", "Proximal", "Distal"};
  for (std::size_t finger = 0; finger < kFingerNames.size(); ++finger) {
    const std::string stem = vrm_side + kVrmFingers.at(finger);
    for (std::size_t segment = 0; segment < 3; ++segment) {
      bones.push_back({finger_bone_name(side, finger, segment),
                       segment == 0 ? sided(side, "Hand") : bones.back().name,
                       stem + kVrmSegments.at(segment),
                       stem + (finger == 0 ? kVrm1Thumb : kVrmSegments).at(segment), false});
    }
  }
}

}  // namespace

const std::vector<HumanoidBone>& humanoid_bones() {
  static const std::vector<HumanoidBone> table = [] {
    std::vector<HumanoidBone> bones;
    const auto add = [&](const char* name, const char* vrm, bool required) {
      bones.push_back({name, bones.empty() ? "" : bones.back().name, vrm, vrm, required});
    };
    add("Hips", "hips", true);
    add("Spine", "spine", true);
    add("Spine1", "chest", false);
    add("Spine2", "upperChest", false);
    add("Neck", "neck", false);
    add("Head", "head", true);
    add("Jaw", "jaw", false);
    add_sided_bones(0, bones);
    add_sided_bones(1, bones);
    return bones;
  }();
  return table;
}

const HumanoidBone* humanoid_bone(std::string_view name) {
  const auto found = std::ranges::find(humanoid_bones(), name, &HumanoidBone::name);
  return found == humanoid_bones().end() ? nullptr : &*found;
}

std::string finger_bone_name(std::size_t side, std::size_t finger, std::size_t segment) {
  return sided(side, "Hand").append(kFingerNames.at(finger)).append(std::to_string(segment + 1));
}

}  // namespace sinew::inline core
