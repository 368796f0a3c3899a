#include <fmt/format.h>

#include "formats/file.hpp"
#include "formats/paths.hpp"
#include "formats/text/words.hpp"
#include "pipeline/edit/script.hpp"

namespace sinew::pipeline::edits {
namespace {

using animate::Anchor;

constexpr std::size_t kMostObjects = 1000;
constexpr std::size_t kDeepestParent = 16;
constexpr formats::Quantity kScale{3, 0, 1000};

// "world", an actor, "actor.Bone", or an object that is already read.
Anchor read_anchor(const formats::Entry& entry, std::string_view key, const Script& script) {
  const std::string words = entry.text(key);
  const auto& objects = script.layout.objects;
  const auto object =
      std::ranges::find(objects, words, [](const auto& one) { return one.look.name; });
  if (object != objects.end()) return {.object = object - objects.begin()};
  if (words == "world") return {};
  const std::size_t dot = words.find('.');
  const auto role = std::ranges::find(script.roles, words.substr(0, dot), &Role::name);
  if (role == script.roles.end())
    entry.fail(key, formats::excerpt(words) +
                        R"( is not "world", an actor, an actor's bone as in ")" +
                        script.roles[0].name + ".Head\", or an object above this one");
  const Character& character = role->file->character;
  const std::string bone = dot == std::string::npos ? "Hips" : words.substr(dot + 1);
  const auto joint =
      character.bones.contains(bone) ? character.bones.at(bone) : character.skeleton.find(bone);
  if (!joint) entry.fail(key, role->name + " has no bone " + formats::excerpt(bone));
  return {role - script.roles.begin(), *joint};
}

animate::TransformKeys read_transform(const formats::Entry& object) {
  const formats::Entry entry = object.table("transform", {"keys", "curve", "wrap"});
  std::vector<ScaledPlace> places;
  std::vector<CurveKey> keys;
  for (const formats::Entry& key :
       entry.tables("keys", {"at", "position", "rotation", "scale", "ease"})) {
    keys.push_back({.time_s = key.time("at"),
                    .value = {static_cast<double>(keys.size()), 0, 0, 0},
                    .easing = key.choice("ease", kEasingNames, Easing::kLinear)});
    places.push_back({{exp_rotation(key.vector("rotation", formats::kRotation, Vec3::Zero())),
                       key.vector("position", formats::kPlace, Vec3::Zero())},
                      key.vector("scale", kScale, Vec3::Ones())});
  }
  if (keys.size() < 2) entry.fail("keys", "a transform has two keys or more");
  return {places, entry.attempt("keys", [&] { return Curve(keys, entry.style({})); })};
}

void read_look(const formats::Entry& entry, const Script& script, Scenery::Object& look) {
  entry.check_choice({"shape", "model"}, true);
  look.kind = entry.choice("shape", std::span(kObjectKindNames).first(4), ObjectKind::kModel);
  if (!entry.has("model")) return;
  look.model_file = formats::path_beside(script.path, entry.text("model"));
  const std::string extension = formats::extension_of(look.model_file);
  if (std::error_code absent; (extension != ".glb" && extension != ".gltf") ||
                              !std::filesystem::exists(look.model_file, absent))
    entry.fail("model", "there is no glTF or GLB file " + look.model_file);
}

void read_object(const formats::Entry& entry, bool is_light, std::vector<std::size_t>& depths,
                 Script& script) {
  auto& objects = script.layout.objects;
  if (objects.size() == kMostObjects)
    entry.fail("", "a scene has at most 1,000 objects and lights");
  const auto is_taken = [&](const std::string& name) {
    return name == "world" || std::ranges::count(script.roles, name, &Role::name) > 0 ||
           std::ranges::any_of(objects, [&](const auto& one) { return one.look.name == name; });
  };
  animate::SceneObject object{{read_name(entry, is_taken), ObjectKind::kLight}};
  if (!is_light) read_look(entry, script, object.look);
  if (object.look.kind >= ObjectKind::kModel) object.colour = Vec3(1, 1, 1);
  object.position = entry.track("position", formats::kPlace, object.position);
  object.rotation = entry.track("rotation", formats::kRotation, object.rotation);
  object.scale = entry.track("scale", kScale, object.scale);
  object.colour = entry.track("colour", formats::kColour, object.colour);
  object.intensity = entry.track("intensity", {1, 0, 1e6}, object.intensity);
  object.visible =
      entry.track("visible", {.least = 0, .most = 1, .is_switch = true}, object.visible);
  if (entry.has("transform")) object.transform = read_transform(entry);
  if (entry.has("path")) object.journey = read_journey(entry);
  if (entry.has("parent")) object.attachments[0].parent = read_anchor(entry, "parent", script);
  for (const formats::Entry& pass : entry.tables("hand_over", {"at", "to", "settle"})) {
    if (object.attachments.size() > 1 && pass.time("at") <= object.attachments.back().from_s)
      pass.fail("at", "it is not later than the one before it");
    object.attachments.push_back(
        {pass.time("at"), read_anchor(pass, "to", script), pass.number("settle", 0, 600, 0)});
  }
  std::size_t& depth = depths.emplace_back();
  for (const animate::Attachment& attachment : object.attachments) {
    if (attachment.parent.object) depth = std::max(depth, depths[*attachment.parent.object] + 1);
  }
  if (depth > kDeepestParent) entry.fail("parent", "objects hang on each other at most 16 deep");
  objects.push_back(std::move(object));
}

void read_camera(const formats::Entry& entry, Script& script) {
  auto& cameras = script.layout.cameras;
  const auto is_taken = [&](const std::string& name) {
    return std::ranges::count(cameras, name, &animate::SceneCamera::name) > 0;
  };
  animate::SceneCamera camera{read_name(entry, is_taken, "camera")};
  entry.check_choice({"look_at", "rotation"}, false);
  if (!entry.has("position") && !entry.has("path"))
    camera.position = Vec3(0, entry.has("follow") ? 0.5 : 1.5, 4);
  camera.position = entry.track("position", formats::kPlace, camera.position);
  if (entry.has("path")) camera.journey = read_journey(entry);
  if (entry.has("follow")) camera.watches = camera.follows = read_anchor(entry, "follow", script);
  if (entry.has("look_at")) camera.watches = read_anchor(entry, "look_at", script);
  if (camera.watches && (camera.watches->actor || camera.watches->object))
    camera.aim = Vec3(0, 0, 0);
  camera.aim = entry.track("aim", formats::kPlace, camera.aim);
  camera.rotation = entry.track("rotation", formats::kRotation);
  camera.field_of_view =
      entry.track("field_of_view", {1, 1, 170, radians(1)}, camera.field_of_view);
  cameras.push_back(std::move(camera));
}

void read_bullet_time(const formats::Entry& entry, Script& script) {
  auto& earlier = script.layout.bullet_times;
  animate::BulletTime slow{entry.time("at")};
  slow.seconds = entry.number("seconds", 0, 600, slow.seconds);
  slow.speed = entry.number("speed", 0, 1, slow.speed);
  slow.ramp_s = entry.number("ramp", 0.01, 60, slow.ramp_s);
  slow.sweep = radians(entry.number("sweep", -3600, 3600, 0));
  if (slow.at_s - slow.action_before_s() < (earlier.empty() ? 0 : earlier.back().end_s()) ||
      slow.end_s() > (script.frames - 1) / script.rate) {
    entry.fail("at",
               "with its ramps it must lie within the scene, and after the bullet time before it");
  }
  if (slow.sweep != 0 && script.layout.cameras.empty())
    entry.fail("sweep", "there is no [[camera]] to sweep");
  earlier.push_back(slow);
  if (film_time(earlier, script.frames / script.rate) > 7200)
    entry.fail("seconds", "the film would last over two hours");
}

}  // namespace

animate::Journey read_journey(const formats::Entry& owner, double scale) {
  const formats::Entry entry = owner.table("path", {"points", "closed", "speed", "progress"});
  entry.check_choice({"speed", "progress"}, !owner.path().starts_with("actor"));
  std::vector<Vec3> points = entry.points("points");
  for (Vec3& point : points) point /= scale;
  return {entry.attempt("points", [&] { return ArcPath(points, entry.flag("closed", false)); }),
          entry.track("speed", {1, -1000, 1000, 1 / scale}), entry.track("progress", {})};
}

void read_layout(const formats::Entry& top, Script& script) {
  std::vector<std::size_t> depths;
  for (const formats::Entry& entry :
       top.tables("object", {"name", "shape", "model", "position", "rotation", "scale", "transform",
                             "path", "colour", "visible", "parent", "hand_over"}))
    read_object(entry, false, depths, script);
  for (const formats::Entry& entry : top.tables(
           "light",
           {"name", "position", "path", "colour", "intensity", "visible", "parent", "hand_over"}))
    read_object(entry, true, depths, script);
  for (const formats::Entry& entry : top.tables(
           "camera",
           {"name", "position", "path", "follow", "look_at", "aim", "rotation", "field_of_view"}))
    read_camera(entry, script);
  animate::SceneLayout& layout = script.layout;
  for (const formats::Entry& entry : top.tables("cut", {"at", "camera"})) {
    const auto camera =
        std::ranges::find(layout.cameras, entry.text("camera"), &animate::SceneCamera::name);
    if (camera == layout.cameras.end())
      entry.fail("camera", "no [[camera]] is named " + formats::excerpt(entry.text("camera")));
    layout.cuts.emplace_back(entry.time("at"), camera - layout.cameras.begin());
  }
  std::ranges::stable_sort(layout.cuts, {}, &animate::CameraCut::at_s);
  for (const formats::Entry& entry :
       top.tables("bullet_time", {"at", "seconds", "speed", "ramp", "sweep"}))
    read_bullet_time(entry, script);
}

}  // namespace sinew::pipeline::edits
