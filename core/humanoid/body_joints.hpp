#pragma once

#include "core/body/character.hpp"

// The few joints that physics and pictures go by, for any kind of body. A character that is no
// humanoid, and was not made from a template, has no feet.
namespace sinew::inline core {

struct FootJoints {
  // Which it is, as in "left" or "left front".
  std::string name;
  JointIndex knee = 0;
  JointIndex ankle = 0;
};

// In the order of PoseFrame::feet. A skeleton without a template goes by HumanIK's names.
std::vector<FootJoints> feet_of(const Skeleton& skeleton);
std::vector<FootJoints> feet_of(const Character& character);

// The root, if it has none.
JointIndex hips_joint(const Character& character);

// The hands, feet, elbows, knees and hips of a humanoid, which an edit can move.
BoneMap limb_ends(const Character& character);

}  // namespace sinew::inline core
