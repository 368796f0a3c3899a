#include "formats/actor_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "formats/template_file.hpp"
#include "formats/text/toml_file.hpp"
#include "formats/text/toml_keys.hpp"
#include "formats/text/toml_merge.hpp"
#include "formats/text/toml_value.hpp"

namespace sinew::formats {
namespace {

constexpr std::int64_t kActorVersion = 1;
constexpr std::size_t kMostActorMarkers = 500;
constexpr double kLongestOffset = 3;
constexpr auto kActorKeys = std::to_array<std::string_view>(
    {"version", "name", "template", "template_text", "seated", "markers", "bones", "skin"});
constexpr auto kWornMarkerKeys = std::to_array<std::string_view>({"name", "bone", "offset"});
constexpr auto kBoneKeys = std::to_array<std::string_view>({"parent", "offset", "tip"});
// How the notes of `sinew subject` start. They describe one fit, and go with it.
constexpr auto kFitNotes = std::to_array<std::string_view>(
    {"# A Sinew actor.", "# Fitted to ", "# To correct it, ", "# `sinew subject ",
     "# The points were recognised ", "# The names were read ", "# Each marker's bone ",
     "# Left out, ", "# The motion left open "});

class ActorReader {
 public:
  explicit ActorReader(TomlFile file) : file_(std::move(file)) {}

  Actor read() const {
    const toml::table& file = file_.table();
    warn_of_misspelt_keys(file_.path(), file, kActorKeys);
    if (!file.contains("version") || !file["bones"].is_table() || !file["markers"].is_array()) {
      throw FileError(file_.path(),
                      "this is no actor file: it needs a version, markers and [bones]");
    }
    file_.check_version(kActorVersion, "an actor");
    Actor actor{file["name"].value_or(file_.path().stem().string()),
                read_bones(*file["bones"].as_table(), own_template()),
                {},
                file["seated"].value_or(false)};
    const toml::array& markers = *file["markers"].as_array();
    if (markers.empty() || markers.size() > kMostActorMarkers) {
      file_.fail(markers, fmt::format("an actor has 1 to {} markers, not {}", kMostActorMarkers,
                                      markers.size()));
    }
    std::set<std::string> names;
    for (const toml::node& entry : markers) {
      actor.markers.push_back(read_marker(entry, actor.skeleton));
      if (!names.insert(actor.markers.back().name).second) {
        file_.fail(entry, "there is already a marker named " + actor.markers.back().name);
      }
    }
    for (WornMarker& marker : actor.markers) {
      if (const toml::node* skin = file["skin"][marker.name].node())
        marker.skin = read_skin({file_, *skin}, marker, actor.skeleton);
    }
    put_finger_markers_last(actor);
    free_marked_joints(actor);
    return actor;
  }

 private:
  Skeleton own_template() const {
    const toml::table& file = file_.table();
    if (const auto text = file["template_text"].value<std::string>())
      return parse_template(*text, file_.path().string() + " (its template_text)");
    const std::string& known = template_of(human_skeleton()).name;
    if (const toml::node* kind = file.get("template");
        kind != nullptr && kind->value_or(std::string()) != known)
      file_.fail(*kind, fmt::format("the only built-in template is \"{}\"", known));
    return human_skeleton();
  }

  JointIndex bone_named(const toml::node& at, std::string_view name,
                        const Skeleton& skeleton) const {
    const auto bone = skeleton.find(name);
    if (!bone) file_.fail(at, fmt::format("there is no bone named \"{}\"", name));
    return *bone;
  }

  Skeleton read_bones(const toml::table& bones, const Skeleton& usual) const {
    Skeleton skeleton = usual;
    for (const OptionalJoints& option : template_of(usual).options) {
      if (bones.contains(option.joints[0].name)) skeleton = with_joints(skeleton, option);
    }
    for (const auto& [name, entry] : bones) bone_named(entry, name.str(), skeleton);
    for (Joint& joint : skeleton.joints) {
      const toml::node* entry = bones.get(joint.name);
      if (entry == nullptr) file_.fail(bones, "the bone " + joint.name + " is missing");
      if (entry->is_table()) warn_of_misspelt_keys(file_.path(), *entry->as_table(), kBoneKeys);
      const std::string parent = joint.parent == kNoJoint ? "" : skeleton[joint.parent].name;
      if (toml::node_view(*entry)["parent"].value_or(parent) != parent) {
        file_.fail(*entry, fmt::format("in this template {} hangs from {}", joint.name,
                                       parent.empty() ? "nothing" : parent));
      }
      joint.offset = file_.offset(*entry, "offset", kLongestOffset);
      if (joint.offset.norm() < 0.001)
        file_.fail(*entry, "the offset of " + joint.name + " is zero");
      if (joint.tip) joint.tip = file_.offset(*entry, "tip", kLongestOffset);
    }
    return skeleton;
  }

  // What was learned on another bone says nothing once a person has moved the marker.
  static MarkerSkin read_skin(const TomlValue& entry, const WornMarker& marker,
                              const Skeleton& skeleton) {
    entry.allow_only({"bone", "weight", "shift", "joints"});
    if (entry["bone"].text() != skeleton[marker.bone].name) return {};
    MarkerSkin skin{
        {}, entry.vector_or_zero("shift"), entry.has("weight") ? entry.amount("weight") : 1};
    double shared = 0;
    for (const TomlValue& item : entry.list("joints")) {
      item.allow_only({"joint", "share", "lever", "slide"});
      const JointIndex joint = skeleton.find(item["joint"].text()).value_or(0);
      if (joint == 0 || (joint != marker.bone && skeleton[joint].parent != marker.bone) ||
          role_of(skeleton, joint) == SegmentRole::kFinger || skin.links.size() >= skeleton.size())
        item["joint"].fail("this is no joint at an end of the marker's bone");
      SkinLink& link =
          skin.links.emplace_back(joint, item.amount("share"), item.vector_or_zero("lever"));
      shared += link.share;
      if (shared > kMostSharedSkin + 1e-3)
        item.fail(fmt::format("a marker's shares add up to {} at most", kMostSharedSkin));
      for (int axis = 0; axis < 3 && item.has("slide"); ++axis)
        link.slide.col(axis) = item["slide"].items(3)[axis].vector();
    }
    return skin;
  }

  WornMarker read_marker(const toml::node& entry, const Skeleton& skeleton) const {
    if (entry.is_table()) warn_of_misspelt_keys(file_.path(), *entry.as_table(), kWornMarkerKeys);
    const auto name = toml::node_view(entry)["name"].value<std::string>();
    const auto bone = toml::node_view(entry)["bone"].value<std::string>();
    if (!name || !bone) file_.fail(entry, "a marker needs a name, a bone and an offset");
    return {*name, bone_named(entry, *bone, skeleton),
            file_.offset(entry, "offset", kLongestOffset)};
  }

  TomlFile file_;
};

std::string skin_text(const Actor& actor) {
  std::string text;
  for (const auto& [name, bone, offset, skin] : actor.markers) {
    if (skin.links.empty() && skin.weight == 1 && skin.shift.isZero(0)) continue;
    std::vector<std::string> joints;
    for (const auto& [joint, share, lever, slide] : skin.links) {
      std::string& item =
          joints.emplace_back("{ joint = " + toml_string(actor.skeleton[joint].name));
      if (share > 0) item += fmt::format(", share = {:.5f}, lever = {}", share, toml_offset(lever));
      if (!slide.isZero(0)) {
        item += fmt::format(", slide = [{}, {}, {}]", toml_offset(slide.col(0)),
                            toml_offset(slide.col(1)), toml_offset(slide.col(2)));
      }
      item += " }";
    }
    text += fmt::format("{} = {{ bone = {}, weight = {:.3f}, shift = {}, joints = [{}] }}\n",
                        toml_string(name), toml_string(actor.skeleton[bone].name), skin.weight,
                        toml_offset(skin.shift), fmt::join(joints, ", "));
  }
  return text.empty() ? text
                      : "\n# How the skin moves each marker. Without its line, a marker is "
                        "rigid.\n[skin]\n" +
                            text;
}

std::string without_fit_notes(std::string_view text) {
  std::string kept;
  while (text.starts_with('#')) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    const auto starts_it = [&](std::string_view start) { return line.starts_with(start); };
    if (std::ranges::none_of(kFitNotes, starts_it)) kept += line;
    text.remove_prefix(line.size());
  }
  return kept.append(text);
}

}  // namespace

Actor read_actor(const std::filesystem::path& path) { return ActorReader(TomlFile(path)).read(); }

Actor parse_actor(const std::string& text, const std::filesystem::path& path) {
  return ActorReader(TomlFile(path, text)).read();
}

std::string actor_text(const Actor& actor, const std::vector<std::string>& notes) {
  std::string text =
      "# A Sinew actor. Offsets are in metres, in a T-pose: x to the actor's left, y up, z "
      "forward.\n";
  for (std::string note : notes) {
    std::ranges::replace_if(
        note, [](unsigned char letter) { return letter < 0x20 || letter == 0x7f; }, ' ');
    text += "# " + note + "\n";
  }
  text += fmt::format(
      "version = {}\nname = {}\n\n# Each offset is from the joint of the marker's "
      "bone.\nmarkers = "
      "[\n",
      kActorVersion, toml_string(actor.name));
  for (const WornMarker& marker : actor.markers) {
    text += fmt::format("  {{ name = {}, bone = {}, offset = {} }},\n", toml_string(marker.name),
                        toml_string(actor.skeleton[marker.bone].name), toml_offset(marker.offset));
  }
  const SkeletonTemplate& usual = template_of(actor.skeleton);
  text += "]\n\ntemplate = " + toml_string(usual.name);
  if (!usual.text.empty()) text += "\ntemplate_text = " + toml_string(usual.text);
  if (actor.seated) text += "\n# Legs that have no markers are held as on a chair.\nseated = true";
  text += "\n\n# Each offset is from the parent's joint; the root's is from the floor.\n[bones]\n";
  for (const Joint& joint : actor.skeleton.joints) {
    const std::string parent =
        joint.parent == kNoJoint
            ? ""
            : fmt::format("parent = {}, ", toml_string(actor.skeleton[joint.parent].name));
    const bool is_bare = std::ranges::all_of(
        joint.name, [](unsigned char letter) { return std::isalnum(letter) != 0; });
    text += fmt::format(
        "{} = {{ {}offset = {}{} }}\n", is_bare ? joint.name : toml_string(joint.name), parent,
        toml_offset(joint.offset), joint.tip ? ", tip = " + toml_offset(*joint.tip) : "");
  }
  return text + skin_text(actor);
}

std::string rewritten_actor_text(const Actor& actor, const std::filesystem::path& origin,
                                 const std::vector<std::string>& notes) {
  std::string text = actor_text(actor, notes);
  std::string typed;
  std::string before;
  try {
    typed = read_toml_text(origin);
    Actor earlier = parse_actor(typed, origin);
    // It may have come from the file's name.
    earlier.name.clear();
    before = actor_text(earlier);
  } catch (const FileError&) {
    return text;
  }
  return text.substr(0, text.find("\nversion = ") + 1) +
         merge_toml(without_fit_notes(typed), before, text);
}

void write_actor(const std::filesystem::path& path, const Actor& actor,
                 const std::vector<std::string>& notes, const std::filesystem::path& origin) {
  note_update(path);
  write_file(path, rewritten_actor_text(actor, origin.empty() ? path : origin, notes));
}

}  // namespace sinew::formats
