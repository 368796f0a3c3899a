#include "formats/character/bone_file.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include "core/humanoid/bone_names.hpp"
#include "core/math/up_axis.hpp"
#include "formats/file.hpp"
#include "formats/text/line_reader.hpp"
#include "formats/text/words.hpp"

namespace sinew {
namespace {

constexpr std::int64_t kBoneFileVersion = 1;
constexpr std::size_t kMostBoneFileBytes = 1U << 20U;

class BoneFileReader {
 public:
  explicit BoneFileReader(std::filesystem::path path) : path_(std::move(path)) {}

  HumanoidHints read() {
    const toml::table file = parse();
    const toml::node* version = file.get("version");
    if (version == nullptr) {
      throw FileError(
          path_, fmt::format("line 1: a bone file starts with \"version = {}\"", kBoneFileVersion));
    }
    if (version->value<std::int64_t>() != kBoneFileVersion) {
      fail(*version, fmt::format("this Sinew reads only \"version = {}\"", kBoneFileVersion));
    }
    for (const auto& [key, value] : file) read_entry(lower_case(key.str()), value);
    return hints_;
  }

 private:
  static std::string line_of(const toml::node& node) {
    return fmt::format("line {}", node.source().begin.line);
  }

  [[noreturn]] void fail(const toml::node& at, const std::string& cause) const {
    throw FileError(path_, line_of(at) + ": " + cause);
  }

  toml::table parse() const {
    LineReader lines(path_);
    std::string text;
    while (const auto line = lines.next()) {
      text.append(as_utf8(*line)).push_back('\n');
      if (text.size() > kMostBoneFileBytes) lines.fail("this is too long for a bone file");
    }
    try {
      return toml::parse(text);
    } catch (const toml::parse_error& error) {
      throw FileError(path_,
                      fmt::format("line {}: {}", error.source().begin.line, error.description()));
    }
  }

  void read_entry(const std::string& key, const toml::node& value) {
    if (key == "up" || key == "forward") {
      const auto axis = parse_up_axis(trimmed(value.value_or(std::string_view())));
      if (!axis) fail(value, key + R"( must be an axis, such as "+Y" or "-Z")");
      (key == "up" ? hints_.up : hints_.forward) = direction(*axis);
      if (hints_.up && hints_.forward && hints_.up->dot(*hints_.forward) != 0) {
        fail(value, "up and forward must be different axes");
      }
    } else if (key == "metres_per_unit") {
      hints_.metres_per_unit = value.value_or(0.0);
      if (!(*hints_.metres_per_unit >= 1e-9 && *hints_.metres_per_unit <= 1e9)) {
        fail(value, "metres_per_unit must be a positive number, such as 0.01 for centimetres");
      }
    } else if (key == "bones" && value.is_table()) {
      for (const auto& [bone, node] : *value.as_table()) read_bone(bone.str(), node);
    } else if (key != "version") {
      fail(value, excerpt(key) + " is none of version, up, forward, metres_per_unit and [bones]");
    }
  }

  void read_bone(std::string_view name, const toml::node& value) {
    const auto bone = std::ranges::find_if(humanoid_bones(), [&](const HumanoidBone& known) {
      return lower_case(known.name) == lower_case(name) ||
             lower_case(known.vrm1) == lower_case(name);
    });
    if (bone == humanoid_bones().end()) {
      fail(value, excerpt(name) + " is no humanoid bone; they have names such as LeftForeArm");
    }
    const auto node = value.value<std::string>();
    if (!node) fail(value, bone->name + " must be a joint's name in quotes, or \"\" for none");
    if (!hints_.bones.emplace(bone->name, *node).second)
      fail(value, bone->name + " is given twice");
    hints_.places[bone->name] = path_.string() + ": " + line_of(value);
  }

  std::filesystem::path path_;
  HumanoidHints hints_;
};

}  // namespace

HumanoidHints read_bone_file(const std::filesystem::path& path) {
  return BoneFileReader(path).read();
}

}  // namespace sinew
