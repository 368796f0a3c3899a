#include "core/humanoid/body_joints.hpp"

#include "core/body/skeleton_template.hpp"
#include "core/text/letters.hpp"

namespace sinew::inline core {
namespace {

std::vector<FootJoints> find_feet(const Skeleton& skeleton, const BoneMap& bones) {
  std::vector<FootJoints> feet;
  if (skeleton.made_from) {
    for (const Leg& leg : legs_of(skeleton)) feet.push_back({leg.name, leg.knee, leg.ankle});
    return feet;
  }
  const auto find = [&](const std::string& name) {
    const auto mapped = bones.find(name);
    return mapped == bones.end() ? skeleton.find(name) : mapped->second;
  };
  for (std::size_t side = 0; side < kSides.size(); ++side) {
    const auto ankle = find(sided(side, "Foot"));
    if (!ankle || *ankle == 0) return {};
    feet.push_back({lower_case(kSides.at(side)),
                    find(sided(side, "Leg")).value_or(skeleton[*ankle].parent), *ankle});
  }
  return feet;
}

}  // namespace

std::vector<FootJoints> feet_of(const Skeleton& skeleton) { return find_feet(skeleton, {}); }

std::vector<FootJoints> feet_of(const Character& character) {
  return find_feet(character.skeleton, character.bones);
}

JointIndex hips_joint(const Character& character) {
  const auto hips = character.bones.find("Hips");
  return hips == character.bones.end() ? 0 : hips->second;
}

BoneMap limb_ends(const Character& character) {
  BoneMap ends;
  for (const char* name : {"LeftHand", "RightHand", "LeftFoot", "RightFoot", "LeftForeArm",
                           "RightForeArm", "LeftLeg", "RightLeg", "Hips"}) {
    if (const auto end = character.bones.find(name); end != character.bones.end())
      ends.insert(*end);
  }
  return ends;
}

}  // namespace sinew::inline core
