#include "formats/character/bones/profile.hpp"

#include <fmt/format.h>

#include "core/humanoid/bone_names.hpp"
#include "core/math/rotation.hpp"
#include "core/text/letters.hpp"
#include "formats/character/bones/bone_file.hpp"
#include "formats/text/toml_value.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

double number_within(const TomlValue& table, const char* key, double low, double high,
                     double otherwise) {
  if (!table.has(key)) return otherwise;
  const double value = table[key].number();
  if (value < low || value > high)
    table[key].fail(fmt::format("`{}` is from {} to {}", key, low, high));
  return value;
}

HandPose read_hand_pose(const TomlValue& profile) {
  const TomlValue value = profile["hand"];
  if (profile.find("hand")->is_array()) {
    HandPose pose{};
    std::ranges::transform(value.items(pose.size()), pose.begin(), &TomlValue::number);
    if (std::ranges::min(pose) < 0 || std::ranges::max(pose) > 1)
      value.fail("each finger is closed from 0 to 1");
    return pose;
  }
  const std::map<std::string, HandPose>& named = named_hand_poses();
  const auto found = named.find(lower_case(trimmed(value.text())));
  if (found == named.end())
    value.fail("`hand` is relaxed, flat, grip, fist, point, or five numbers");
  return found->second;
}

void read_bone_offsets(const TomlFile& file, const toml::node& table, CharacterProfile& profile) {
  if (!table.is_table()) file.fail(table, "this is a table of bones");
  for (const auto& [name, angles] : *table.as_table()) {
    const std::string& bone = stated_bone(file, name.str(), angles).name;
    const Vec3 turn = radians(1) * TomlValue(file, angles).vector();
    if (turn.cwiseAbs().maxCoeff() > kPi)
      file.fail(angles, "an offset is three angles within 180 degrees of 0");
    const Quat rotation = about(Vec3::UnitZ(), turn.z()) * about(Vec3::UnitY(), turn.y()) *
                          about(Vec3::UnitX(), turn.x());
    if (!profile.offsets.emplace(bone, rotation).second)
      file.fail(angles, bone + " is given twice");
  }
}

}  // namespace

const std::map<std::string, HandPose>& named_hand_poses() {
  static const std::map<std::string, HandPose> named{{"relaxed", kRelaxedHand},
                                                     {"flat", {}},
                                                     {"grip", kGrippingHand},
                                                     {"fist", {1, 1, 1, 1, 1}},
                                                     {"point", {0.9, 0, 1, 1, 1}}};
  return named;
}

std::shared_ptr<const CharacterProfile> read_profile(const TomlFile& file) {
  const toml::node* node = nullptr;
  for (const auto& [key, value] : file.table()) {
    if (lower_case(key.str()) == "profile") node = &value;
  }
  if (node == nullptr) return nullptr;
  const TomlValue table(file, *node);
  table.allow_only(
      {"offsets", "stance_width", "arm_spacing", "reach", "sole_height", "hand", "contacts"});
  CharacterProfile profile{.stance_width = number_within(table, "stance_width", -1, 1, 0),
                           .arm_spacing = radians(number_within(table, "arm_spacing", -90, 90, 0)),
                           .reach = number_within(table, "reach", 0, 1, 0),
                           .sole_height = number_within(table, "sole_height", -0.5, 0.5, 0)};
  if (table.has("hand")) profile.hand = read_hand_pose(table);
  if (table.has("offsets")) read_bone_offsets(file, *table.find("offsets"), profile);
  if (table.has("contacts")) {
    const TomlValue kinds = table["contacts"];
    kinds.allow_only({"ground", "self", "props", "actors"});
    const auto strength = [&](const char* key) { return number_within(kinds, key, 0, 1, 1); };
    profile.strengths = {strength("ground"), strength("self"), strength("props"),
                         strength("actors")};
  }
  return std::make_shared<const CharacterProfile>(std::move(profile));
}

}  // namespace sinew::formats
