#include "formats/actor_file.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/body/figure.hpp"
#include "formats/file.hpp"

namespace sinew {
namespace {

constexpr std::int64_t kActorVersion = 1;
constexpr std::uintmax_t kMostActorBytes = 1U << 20U;
constexpr std::size_t kMostActorMarkers = 500;
constexpr double kLongestOffset = 3;

class ActorReader {
 public:
  explicit ActorReader(std::filesystem::path path) : path_(std::move(path)) {}

  Actor read() const {
    const toml::table file = parse();
    const auto version = file["version"].value<std::int64_t>();
    if (!version || !file["bones"].is_table() || !file["markers"].is_array()) {
      throw FileError(path_, "this is no actor file: it needs a version, markers and [bones]");
    }
    if (*version != kActorVersion) {
      fail(*file.get("version"),
           fmt::format("this is an actor of version {}, and this Sinew reads version {}", *version,
                       kActorVersion));
    }
    Actor actor{
        file["name"].value_or(path_.stem().string()), read_bones(*file["bones"].as_table()), {}};
    const toml::array& markers = *file["markers"].as_array();
    if (markers.empty() || markers.size() > kMostActorMarkers) {
      fail(markers,
           fmt::format("an actor has 1 to {} markers, not {}", kMostActorMarkers, markers.size()));
    }
    std::set<std::string> names;
    for (const toml::node& entry : markers) {
      actor.markers.push_back(read_marker(entry));
      if (!names.insert(actor.markers.back().name).second) {
        fail(entry, "there is already a marker named " + actor.markers.back().name);
      }
    }
    free_marked_toes(actor);
    return actor;
  }

 private:
  [[noreturn]] void fail(const toml::node& at, const std::string& cause) const {
    throw FileError(path_, fmt::format("line {}: {}", at.source().begin.line, cause));
  }

  toml::table parse() const {
    try {
      return toml::parse(read_file(path_, kMostActorBytes));
    } catch (const toml::parse_error& error) {
      throw FileError(path_,
                      fmt::format("line {}: {}", error.source().begin.line, error.description()));
    }
  }

  Vec3 read_vector(const toml::node& entry, const char* key) const {
    const toml::node_view<const toml::node> values = toml::node_view(entry)[key];
    Vec3 vector = Vec3::Constant(NAN);
    for (int axis = 0; axis < 3 && values.is_array() && values.as_array()->size() == 3; ++axis) {
      vector[axis] = values[axis].value_or<double>(NAN);
    }
    if (!(vector.norm() < kLongestOffset)) {
      fail(entry, fmt::format("{} must be three numbers, in metres, and shorter than {}", key,
                              kLongestOffset));
    }
    return vector;
  }

  JointIndex bone_named(const toml::node& at, std::string_view name) const {
    const auto bone = human_figure().find(name);
    if (!bone) fail(at, fmt::format("there is no bone named \"{}\"", name));
    return *bone;
  }

  Skeleton read_bones(const toml::table& bones) const {
    for (const auto& [name, entry] : bones) bone_named(entry, name.str());
    Skeleton skeleton = human_figure();
    for (Joint& joint : skeleton.joints) {
      const toml::node* entry = bones.get(joint.name);
      if (entry == nullptr) fail(bones, "the bone " + joint.name + " is missing");
      joint.offset = read_vector(*entry, "offset");
      if (joint.offset.norm() < 0.001) fail(*entry, "the offset of " + joint.name + " is zero");
      if (joint.tip) joint.tip = read_vector(*entry, "tip");
    }
    return skeleton;
  }

  WornMarker read_marker(const toml::node& entry) const {
    const auto name = toml::node_view(entry)["name"].value<std::string>();
    const auto bone = toml::node_view(entry)["bone"].value<std::string>();
    if (!name || !bone) fail(entry, "a marker needs a name, a bone and an offset");
    return {*name, bone_named(entry, *bone), read_vector(entry, "offset")};
  }

  std::filesystem::path path_;
};

std::string vector_text(const Vec3& v) {
  return fmt::format("[{:.5f}, {:.5f}, {:.5f}]", v.x(), v.y(), v.z());
}

std::string string_text(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    const bool special = letter == '"' || letter == '\\' || letter == 0x7f ||
                         static_cast<unsigned char>(letter) < 0x20;
    quoted += special ? fmt::format("\\u{:04X}", static_cast<int>(letter)) : std::string(1, letter);
  }
  return quoted + '"';
}

}  // namespace

Actor read_actor(const std::filesystem::path& path) { return ActorReader(path).read(); }

void write_actor(const std::filesystem::path& path, const Actor& actor,
                 const std::vector<std::string>& notes) {
  std::string text =
      "# A Sinew actor. Offsets are in metres, in a T-pose: x to the actor's left, y up, z "
      "forward.\n";
  for (std::string note : notes) {
    std::ranges::replace_if(
        note, [](unsigned char letter) { return letter < 0x20 || letter == 0x7f; }, ' ');
    text += "# " + note + "\n";
  }
  text += fmt::format(
      "version = {}\nname = {}\n\n# Each offset is from the joint of the marker's bone.\nmarkers = "
      "[\n",
      kActorVersion, string_text(actor.name));
  for (const WornMarker& marker : actor.markers) {
    text +=
        fmt::format("  {{ name = {}, bone = \"{}\", offset = {} }},\n", string_text(marker.name),
                    actor.skeleton[marker.bone].name, vector_text(marker.offset));
  }
  text += "]\n\n# Each offset is from the joint above; that of Hips is from the floor.\n[bones]\n";
  for (const Joint& joint : actor.skeleton.joints) {
    text += fmt::format("{} = {{ offset = {}{} }}\n", joint.name, vector_text(joint.offset),
                        joint.tip ? ", tip = " + vector_text(*joint.tip) : "");
  }
  write_file(path, text);
}

}  // namespace sinew
