#include "sim/characters.hpp"

#include "core/retarget/shape/anatomy.hpp"
#include "core/text/letters.hpp"
#include "formats/template_file.hpp"
#include "sim/characters/builds.hpp"

namespace sinew::sim {

Skeleton builds::skeleton_with(std::span<const JointRow> rows, double hand_size) {
  Skeleton skeleton = formats::human_skeleton();
  for (const JointRow& row : rows) {
    Joint& left = skeleton.joints[skeleton.index_of(row.name)];
    left.offset = row.offset;
    left.tip = row.tip;
    if (!row.name.starts_with(kSides[0])) continue;
    Joint& right = skeleton.joints[skeleton.index_of(twin_name(row.name))];
    right.offset = row.offset.cwiseProduct(Vec3(-1, 1, 1));
    if (row.tip) right.tip = row.tip->cwiseProduct(Vec3(-1, 1, 1));
  }
  const JointIndex first_finger = skeleton.size();
  const double scale = hand_size / body_scale(skeleton);
  skeleton = with_fingers(skeleton);
  for (Joint& joint : std::span(skeleton.joints).subspan(first_finger)) {
    joint.offset *= scale;
    if (joint.tip) *joint.tip *= scale;
  }
  return skeleton;
}

std::optional<Character> built_in_character(std::string_view name) {
  constexpr std::array kMakers{builds::mannequin, builds::sprinter, builds::brute};
  const auto* found = std::ranges::find(kBuiltInCharacters, lower_case(name));
  if (found == kBuiltInCharacters.end()) return std::nullopt;
  Character character = kMakers[found - kBuiltInCharacters.begin()]();
  character.bones = named_character(character.skeleton).bones;
  return character;
}

Character built_in_character() { return *built_in_character(kBuiltInCharacters[0]); }

}  // namespace sinew::sim
