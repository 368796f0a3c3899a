#include "formats/character/bones/bone_file.hpp"

#include <fmt/core.h>

#include "core/humanoid/bone_names.hpp"
#include "core/math/up_axis.hpp"
#include "formats/text/toml_file.hpp"
#include "formats/text/toml_keys.hpp"
#include "formats/text/toml_value.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

constexpr std::int64_t kBoneFileVersion = 1;
constexpr auto kBoneFileKeys = std::to_array<std::string_view>(
    {"version", "up", "forward", "metres_per_unit", "bones", "morph", "profile"});
constexpr std::size_t kMostMorphDrivers = 256;

Vec2 driver_range(const TomlValue& value, double lowest, double highest) {
  Vec2 ends = value.pair();
  if (ends[0] == ends[1] || ends.minCoeff() < lowest || ends.maxCoeff() > highest)
    value.fail(fmt::format("this is two different numbers from {} to {}", lowest, highest));
  return ends;
}

MorphDriver read_joint_driver(const TomlFile& file, const TomlValue& table) {
  table.allow_only({"name", "joint", "angle", "axis", "weight"});
  MorphDriver driver{.joint = stated_bone(file, table["joint"].text(), *table.find("joint")).name};
  if (table.has("axis")) {
    const auto axis = parse_up_axis(trimmed(table["axis"].text()));
    if (!axis) table["axis"].fail(R"(axis must be one such as "+X" or "-Z")");
    driver.axis = direction(*axis);
  }
  driver.input = radians(1) * driver_range(table["angle"], driver.axis ? -180 : 0, 180);
  return driver;
}

MorphDriver read_muscle_driver(const TomlValue& table) {
  table.allow_only({"name", "muscle", "activation", "weight"});
  const std::string muscle = lower_case(table["muscle"].text());
  if (!muscle.starts_with("left_") && !muscle.starts_with("right_"))
    table["muscle"].fail("a muscle is named with its side, as left_vasti or right_soleus");
  MorphDriver driver{.muscle = muscle.substr(muscle.find('_') + 1),
                     .side = muscle.starts_with("left_") ? 0U : 1U};
  if (table.has("activation")) driver.input = driver_range(table["activation"], 0, 1);
  return driver;
}

MorphDriver read_morph_driver(const TomlFile& file, const toml::node& node) {
  const TomlValue table(file, node);
  if (table.has("joint") == table.has("muscle"))
    table.fail("a [[morph]] follows either a `joint` or a `muscle`");
  MorphDriver driver =
      table.has("joint") ? read_joint_driver(file, table) : read_muscle_driver(table);
  driver.morph = table["name"].text();
  if (table.has("weight")) driver.weight = driver_range(table["weight"], -10, 10);
  driver.place = fmt::format("line {}", node.source().begin.line);
  return driver;
}

class BoneFileReader {
 public:
  explicit BoneFileReader(const std::filesystem::path& path) : file_(path) {}

  HumanoidHints read() {
    file_.check_version(kBoneFileVersion, "a bone file");
    for (const auto& [key, value] : file_.table()) read_entry(lower_case(key.str()), value);
    return hints_;
  }

 private:
  void read_entry(const std::string& key, const toml::node& value) {
    if (key == "up" || key == "forward") {
      const auto axis = parse_up_axis(trimmed(value.value_or(std::string_view())));
      if (!axis) file_.fail(value, key + R"( must be an axis, such as "+Y" or "-Z")");
      (key == "up" ? hints_.up : hints_.forward) = direction(*axis);
      if (hints_.up && hints_.forward && hints_.up->dot(*hints_.forward) != 0) {
        file_.fail(value, "up and forward must be different axes");
      }
    } else if (key == "metres_per_unit") {
      hints_.metres_per_unit = value.value_or(0.0);
      if (!(*hints_.metres_per_unit >= 1e-9 && *hints_.metres_per_unit <= 1e9)) {
        file_.fail(value,
                   "metres_per_unit must be a positive number, such as 0.01 for centimetres");
      }
    } else if (key == "bones" && value.is_table()) {
      for (const auto& [bone, node] : *value.as_table()) read_bone(bone.str(), node);
    } else if (key != "version" && key != "morph" && key != "profile") {
      file_.fail(value, excerpt(key) +
                            " is none of version, up, forward, metres_per_unit, [bones], [profile] "
                            "and [[morph]]" +
                            key_hint(key, kBoneFileKeys));
    }
  }

  void read_bone(std::string_view name, const toml::node& value) {
    const HumanoidBone* bone = &stated_bone(file_, name, value);
    const auto node = value.value<std::string>();
    if (!node)
      file_.fail(value, bone->name + " must be a joint's name in quotes, or \"\" for none");
    if (!hints_.bones.emplace(bone->name, *node).second)
      file_.fail(value, bone->name + " is given twice");
    hints_.places[bone->name] =
        fmt::format("{}: line {}", file_.path().string(), value.source().begin.line);
  }

  TomlFile file_;
  HumanoidHints hints_;
};

}  // namespace

const HumanoidBone& stated_bone(const TomlFile& file, std::string_view name,
                                const toml::node& place) {
  std::vector<std::string_view> names;
  for (const HumanoidBone& known : humanoid_bones()) {
    if (lower_case(known.name) == lower_case(name) || lower_case(known.vrm1) == lower_case(name))
      return known;
    names.emplace_back(known.name);
  }
  file.fail(place, excerpt(name) + " is no humanoid bone; they have names such as LeftForeArm" +
                       key_hint(name, names));
}

HumanoidHints read_bone_file(const std::filesystem::path& path) {
  return BoneFileReader(path).read();
}

std::vector<MorphDriver> read_morph_drivers(const std::filesystem::path& path) {
  const TomlFile file(path);
  file.check_version(kBoneFileVersion, "a bone file");
  std::vector<MorphDriver> drivers;
  for (const auto& [key, value] : file.table()) {
    if (lower_case(key.str()) != "morph") continue;
    if (!value.is_array())
      file.fail(value, "each driven morph is a table that begins with [[morph]]");
    for (const toml::node& table : *value.as_array()) {
      if (drivers.size() == kMostMorphDrivers)
        file.fail(table,
                  fmt::format("a bone file has at most {} [[morph]] tables", kMostMorphDrivers));
      drivers.push_back(read_morph_driver(file, table));
    }
  }
  return drivers;
}

}  // namespace sinew::formats
