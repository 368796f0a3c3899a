#include "pipeline/edit/script.hpp"

#include <fmt/format.h>

#include "core/animate/poses.hpp"
#include "core/animate/sequence.hpp"
#include "core/body/skeleton_template.hpp"
#include "core/math/random.hpp"
#include "core/retarget/rotations.hpp"
#include "core/text/letters.hpp"
#include "formats/effects_file.hpp"
#include "formats/text/words.hpp"

namespace sinew::pipeline::edits {
namespace {

constexpr int kMostExtras = 500;
constexpr double kSecondsToFall = 3;
// Poses that a scene may hold, of about 3 kB each.
constexpr double kMostPoses = 2e6;
constexpr std::array<std::string_view, 3> kWeightKeys{"weight", "during", "fade"};

void read_morph(const formats::Entry& entry, Role& role) {
  std::set<std::string> names;
  for (const formats::Model::Mesh& mesh : role.file->model.meshes) {
    for (const formats::Model::Surface& surface : mesh.surfaces) {
      for (const formats::Model::BlendShape& shape : surface.shapes) names.insert(shape.name);
    }
  }
  const std::string name = entry.text("name");
  // A bare skeleton stands in for the character where the output has no mesh.
  if (!names.contains(name) && !role.character.empty())
    entry.fail("name",
               fmt::format("{} has no morph target {}, only: {}", role.name, formats::excerpt(name),
                           names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "))));
  if (!role.morphs.emplace(name, entry.track("weight", {1, -10, 10}).value_or(1.0)).second)
    entry.fail("name", "it is keyed above too");
}

// In rows and columns from `position`, each turned about its own first place.
void read_crowd(const formats::Entry& entry, Role& role) {
  const int count = entry.count("count", 1, kMostExtras, 1);
  const int columns = entry.count("columns", 1, kMostExtras, std::ceil(std::sqrt(count)));
  const Vec3 start = role.scale * level_part(role.motion.frames[0].pose.root_position);
  const Vec3 spacing = entry.vector("spacing", formats::kPlace, {1.2, 0, 1.2});
  const Vec3 first = entry.vector("position", formats::kPlace, start + Vec3(spacing.x(), 0, 0));
  const Quat rotation = animate::heading_rotation(radians(entry.number("turn", -720, 720, 0)));
  const double scatter = entry.number("scatter", 0, 100, 0);
  const Vec2 delays = entry.has("delay") ? entry.range("delay", 0, 600) : Vec2::Zero();
  Random random(entry.count("seed", 0, 1 << 30, 1));
  for (int i = 0; i < count; ++i) {
    const int row = i / columns;
    Vec3 place = first + rotation * spacing.cwiseProduct(Vec3(i % columns, row, row));
    for (const int axis : {0, 2}) place[axis] += random.uniform(-scatter, scatter);
    role.extras.push_back(
        {{rotation, place - rotation * start}, random.uniform(delays[0], delays[1])});
  }
  if (role.extras.size() > kMostExtras) entry.fail("count", "an actor has at most 500 copies");
}

void set_length(const formats::Entry& top, Script& script) {
  double length_s = 0;
  for (const Role& role : script.roles) {
    const double own_s =
        role.limp_s ? *role.limp_s + kSecondsToFall : (role.motion.frames.size() - 1) / script.rate;
    length_s = std::max(length_s, own_s);
    for (const Extra& extra : role.extras) length_s = std::max(length_s, own_s + extra.delay_s);
  }
  length_s = top.time("length", length_s);
  if (length_s < 0 || length_s > animate::kLongestSequenceS ||
      length_s * script.rate * script.roles.size() > kMostPoses)
    top.fail("length",
             "a scene lasts up to an hour, and its actors have two million frames in all at most");
  script.frames = std::lround(length_s * script.rate) + 1;
  for (Role& role : script.roles) {
    Motion& motion = role.motion;
    motion.is_cycle = motion.is_cycle && motion.frames.size() == script.frames && !role.limp_s &&
                      !top.has("bullet_time");
    motion.frames.resize(script.frames, PoseFrame(motion.frames.back()));
  }
}

void read_scene_effects(const formats::Entry& top, Script& script) {
  script.effects = formats::read_effects(top.context().file, kWeightKeys);
  for (const char* kind : {"spring", "cloth", "emitter"}) {
    for (const formats::Entry& entry : top.tables(kind, {})) {
      role_index(entry, script);
      if (kind == std::string_view("emitter")) {
        script.emitter_weights.push_back(entry.weight());
      } else if (std::ranges::any_of(kWeightKeys, std::bind_front(&formats::Entry::has, &entry))) {
        entry.fail("", "of the effects, only an emitter has a weight");
      }
    }
  }
}

}  // namespace

std::string read_name(const formats::Entry& entry,
                      const std::function<bool(const std::string&)>& taken,
                      std::optional<std::string> otherwise) {
  std::string name = entry.text("name", std::move(otherwise));
  if (name.empty() || name.size() > 100 || name.find('.') != std::string::npos ||
      formats::split_time(name).first != name)
    entry.fail("name", "a name has 1 to 100 letters and no dot, and does not end as in \"-2\"");
  if (taken && taken(name)) entry.fail("name", "the name " + formats::excerpt(name) + " is taken");
  return name;
}

std::size_t role_index(const formats::Entry& entry, const Script& script) {
  const std::string name = entry.text("actor", script.roles[0].name);
  const auto role = std::ranges::find(script.roles, name, &Role::name);
  if (role == script.roles.end())
    entry.fail("actor", "no [[actor]] is named " + formats::excerpt(name));
  return role - script.roles.begin();
}

Script read_script(const formats::TomlFile& file, Library& library) {
  file.check_version(kEditsVersion, "an edit file");
  formats::EditContext context{file};
  const formats::Entry top(
      context, file.table(), "",
      {"version", "rate", "length",      "actor",  "clip",   "action",
       "layer",   "ik",   "morph",       "crowd",  "object", "light",
       "camera",  "cut",  "bullet_time", "spring", "cloth",  "emitter",
       "wind",    "hand", "hand_poses",  "joint",  "mark",   "keep_frame_numbers",
       "sound"});
  Script script{file.path()};
  read_sound(top, script);
  read_sequences(top, library, script);
  const auto for_roles = [&](const char* key, formats::Entry::Keys known,
                             void (*read)(const formats::Entry&, Role&)) {
    for (const formats::Entry& entry : top.tables(key, known))
      read(entry, script.roles[role_index(entry, script)]);
  };
  read_layers(top, script);
  for_roles("morph", {"actor", "name", "weight"}, read_morph);
  for_roles(
      "crowd",
      {"actor", "count", "columns", "position", "spacing", "turn", "scatter", "delay", "seed"},
      read_crowd);
  set_length(top, script);
  for (const formats::Entry& entry : top.tables("mark", {"name", "at"}))
    script.marks.push_back({entry.time("at"), entry.text("name")});
  read_layout(top, script);
  read_scene_effects(top, script);
  script.spans = std::move(context.spans);
  script.curves = std::move(context.curves);
  return script;
}

}  // namespace sinew::pipeline::edits
