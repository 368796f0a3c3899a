#include "formats/character/bone_file.hpp"

#include <fmt/core.h>

#include "core/humanoid/bone_names.hpp"
#include "core/math/up_axis.hpp"
#include "formats/text/toml_file.hpp"
#include "formats/text/toml_keys.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

constexpr std::int64_t kBoneFileVersion = 1;
constexpr auto kBoneFileKeys =
    std::to_array<std::string_view>({"version", "up", "forward", "metres_per_unit", "bones"});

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
    } else if (key != "version") {
      file_.fail(value, excerpt(key) +
                            " is none of version, up, forward, metres_per_unit and [bones]" +
                            key_hint(key, kBoneFileKeys));
    }
  }

  void read_bone(std::string_view name, const toml::node& value) {
    const auto bone = std::ranges::find_if(humanoid_bones(), [&](const HumanoidBone& known) {
      return lower_case(known.name) == lower_case(name) ||
             lower_case(known.vrm1) == lower_case(name);
    });
    if (bone == humanoid_bones().end()) {
      std::vector<std::string_view> names;
      for (const HumanoidBone& known : humanoid_bones()) names.emplace_back(known.name);
      file_.fail(value, excerpt(name) +
                            " is no humanoid bone; they have names such as LeftForeArm" +
                            key_hint(name, names));
    }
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

HumanoidHints read_bone_file(const std::filesystem::path& path) {
  return BoneFileReader(path).read();
}

}  // namespace sinew::formats
