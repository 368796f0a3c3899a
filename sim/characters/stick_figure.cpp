#include <algorithm>

#include "core/text/letters.hpp"
#include "sim/characters.hpp"

namespace sinew::sim {
namespace {

const Vec3 kLeftColour(0.96, 0.47, 0.16);
const Vec3 kRightColour(0.25, 0.62, 0.95);
const Vec3 kMiddleColour(0.90, 0.90, 0.88);
const Vec3 kKnuckleColour(0.24, 0.26, 0.31);

// As in LeftArm, l_wrist, hand.L and lShin. `word` is in lower case.
bool names_side(std::string_view joint, std::string_view word) {
  const std::string lower = lower_case(joint);
  if (lower.find(word) != std::string::npos) return true;
  if (joint.size() < 3) return false;
  const auto is_small = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  return (lower.front() == word[0] && !is_small(joint[1]) &&
          (joint[1] == '_' || is_small(joint[2]))) ||
         (lower.back() == word[0] && !is_small(lower[lower.size() - 2]));
}

Vec3 colour_of_side(std::string_view joint) {
  if (names_side(joint, "left")) return kLeftColour;
  return names_side(joint, "right") ? kRightColour : kMiddleColour;
}

}  // namespace

Character stick_figure(const Skeleton& skeleton) {
  Character character{"Skeleton", skeleton, {}};
  const auto add_rod = [&](JointIndex joint, const Vec3& end) {
    const double radius = std::clamp(0.16 * end.norm(), 0.005, 0.036);
    const Vec3 gap = radius * end.normalized();
    const Vec3 none = Vec3::Zero();
    character.parts.push_back({joint, none, none, radius, radius, Vec3::Ones(), kKnuckleColour});
    character.parts.push_back({joint, gap, end - gap, radius, 0.55 * radius, Vec3::Ones(),
                               colour_of_side(skeleton[joint].name)});
  };
  for (JointIndex index = 0; index < skeleton.size(); ++index) {
    const Joint& joint = skeleton[index];
    if (joint.parent != kNoJoint) add_rod(joint.parent, joint.offset);
    if (joint.tip) add_rod(index, *joint.tip);
  }
  return character;
}

}  // namespace sinew::sim
