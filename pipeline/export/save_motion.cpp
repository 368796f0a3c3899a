#include "pipeline/export/save_motion.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <deque>

#include "core/animate/poses.hpp"
#include "core/retarget/clip_events.hpp"
#include "core/retarget/shape/anatomy.hpp"
#include "formats/bvh/bvh.hpp"
#include "formats/character/bones/root_bone.hpp"
#include "formats/character/morphs.hpp"
#include "formats/character/scene_file.hpp"
#include "formats/fbx/write_fbx.hpp"
#include "formats/file.hpp"
#include "formats/paths.hpp"
#include "formats/text/toml_keys.hpp"
#include "formats/text/words.hpp"
#include "pipeline/morph_drivers.hpp"

namespace sinew::pipeline {
namespace {

void move_props(std::vector<Motion>& props, const std::vector<Rigid3>& moves) {
  for (Motion& prop : props) {
    for (std::size_t f = 0; f < prop.frames.size() && !moves.empty(); ++f)
      animate::move(prop.frames[f].pose, moves[std::min(f, moves.size() - 1)]);
  }
}

// The file to write the motion with. One that has to be given a root bone is kept in `rooted`.
const formats::CharacterFile& with_root_if_needed(const formats::CharacterFile& file,
                                                  const SaveMotionOptions& options, Motion& motion,
                                                  std::deque<formats::CharacterFile>& rooted) {
  if (options.travel.travel != Travel::kOnRoot || file.character.bones.empty() ||
      formats::has_root_bone(file))
    return file;
  rooted.push_back(formats::with_root_bone(file));
  formats::add_root_joint(motion, rooted.back().character);
  return rooted.back();
}

struct ClipCues {
  std::vector<ClipEvent> events;
  MorphCurves curves;
};

ClipCues cues_of(const Motion& motion, const Character& character, std::span<const Mark> marks,
                 const SaveMotionOptions& options) {
  if (!options.events && !options.curves) return {};
  MorphCurves contacts = contact_curves(motion, character);
  std::vector<ClipEvent> events = events_of(motion, contacts, marks);
  contacts.merge(mark_curves(events, motion.frames.size()));
  return {options.events ? events : std::vector<ClipEvent>(),
          options.curves ? contacts : MorphCurves()};
}

void write_events(const std::filesystem::path& output, const std::string& clip_name,
                  const Motion& motion, std::span<const ClipEvent> events) {
  using Json = nlohmann::ordered_json;
  Json all{{"version", 1},
           {"clip", clip_name},
           {"rate", motion.rate.hz()},
           {"frames", motion.frames.size()},
           {"loop", motion.is_cycle},
           {"events", Json::array()}};
  for (const auto& [frame, kind, name] : events) {
    all["events"].push_back({{"time_s", static_cast<double>(frame) / motion.rate},
                             {"frame", frame},
                             {"kind", kind},
                             {"name", name}});
  }
  formats::write_file(events_beside(output),
                      all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
}

std::vector<Clip::Prop> prop_tracks(const std::vector<Motion>& props) {
  std::vector<Clip::Prop> tracks;
  for (const Motion& prop : props)
    tracks.push_back({prop.skeleton[0].name, to_clip(prop).tracks[0]});
  return tracks;
}

void share_frames(const std::vector<Motion*>& motions) {
  const FrameRate rate =
      std::ranges::max(motions, {}, [](const Motion* one) { return one->rate.hz(); })->rate;
  std::size_t count = 0;
  for (Motion* motion : motions) {
    if (motion->rate.hz() != rate.hz()) *motion = interpolated(*motion, rate);
    count = std::max(count, motion->frames.size());
  }
  for (Motion* motion : motions) {
    motion->is_cycle = motion->is_cycle && motion->frames.size() == count;
    motion->frames.resize(count, PoseFrame(motion->frames.back()));
  }
}

MorphCurves morphs_to_save(const std::filesystem::path& path, const formats::CharacterFile& file,
                           const Motion& motion, const SaveMotionOptions& options) {
  const std::string format = formats::extension_of(path);
  // A VRM animation is for any character, so its names stay as they are.
  if (format == ".vrma") return morph_curves(motion);
  if (format == ".bvh" || (format == ".fbx" && !options.file.mesh)) {
    const auto has_weights = [](const PoseFrame& frame) { return is_used(frame.morphs); };
    if (std::ranges::any_of(motion.frames, has_weights))
      spdlog::warn("{}: it has no mesh, so the morph weights are left out", path.string());
    return {};
  }
  formats::MatchedMorphs matched =
      formats::match_morphs(file, morph_curves(motion), formats::MorphNames::kExpressionsFirst);
  if (!matched.missing.empty()) {
    formats::warn_once(formats::on_one_line(
        fmt::format("{} has no morph target for these weights, which are left out: {}",
                    file.character.name, fmt::join(matched.missing, ", "))));
  }
  drive_morphs(file, motion, matched.curves);
  return std::move(matched.curves);
}

}  // namespace

bool holds_props(const std::filesystem::path& output) {
  return formats::extension_of(output) != ".bvh" && formats::extension_of(output) != ".vrma";
}

std::filesystem::path prop_file_beside(const std::filesystem::path& output,
                                       const std::string& prop) {
  return output.parent_path() /
         (output.stem().string() + "-" + formats::as_file_name(prop) + ".bvh");
}

std::filesystem::path events_beside(const std::filesystem::path& output) {
  return std::filesystem::path(output).replace_extension(".events.json");
}

bool holds_root(const std::filesystem::path& output) { return holds_props(output); }

std::optional<KeySummary> save_motion(const std::filesystem::path& path,
                                      const formats::CharacterFile& given, Motion motion,
                                      const SaveMotionOptions& options) {
  MorphCurves morphs = morphs_to_save(path, given, motion, options);
  ClipCues cues = cues_of(motion, given.character, options.marks, options);
  if (options.events) write_events(path, options.clip_name, motion, cues.events);
  std::deque<formats::CharacterFile> rooted;
  const formats::CharacterFile& file =
      holds_root(path) ? with_root_if_needed(given, options, motion, rooted) : given;
  const Character& character = file.character;
  std::vector<Motion> props = options.props;
  move_props(props, move_travel(motion, character, options.travel));
  for (const Motion& prop : props) {
    if (!holds_props(path)) formats::write_bvh(prop_file_beside(path, prop.skeleton[0].name), prop);
  }
  if (formats::extension_of(path) == ".bvh") {
    formats::write_bvh(path, rooted_at_hips(motion, character));
    return std::nullopt;
  }
  // FBX's importers ignore splines, so its writer thins its own straight keys.
  const bool is_fbx = formats::extension_of(path) == ".fbx";
  const KeyTolerance tolerance(options.tolerance_m, motion, character.bones);
  Clip clip = to_clip(motion);
  KeySummary summary{.before = key_count(clip)};
  if (options.tolerance_m > 0 && !is_fbx) {
    clip = to_reduced_clip(motion, tolerance);
    summary.stray = measure_stray(clip, motion, tolerance);
  }
  summary.kept = key_count(clip);
  clip.name = options.clip_name;
  clip.morphs = std::move(morphs);
  clip.props = prop_tracks(props);
  clip.events = std::move(cues.events);
  clip.curves = std::move(cues.curves);
  if (is_fbx) return formats::write_fbx(path, file, clip, {options.file.mesh, tolerance});
  formats::write_clip(path, file, clip, options.file);
  return summary;
}

bool holds_cast(const std::filesystem::path& output) {
  return formats::extension_of(output) == ".glb" || formats::extension_of(output) == ".fbx";
}

void save_motions_together(const std::filesystem::path& path, std::vector<CastMotion> cast,
                           const SaveMotionOptions& options) {
  if (!holds_cast(path))
    throw formats::FileError(path, "only a .glb or an .fbx file can hold several characters");
  std::vector<Motion> props = options.props;
  std::vector<Motion*> motions;
  for (CastMotion& one : cast) motions.push_back(&one.motion);
  for (Motion& prop : props) motions.push_back(&prop);
  if (cast.empty() ||
      std::ranges::any_of(motions, [](const Motion* one) { return one->frames.empty(); }))
    throw formats::FileError(path, "there is no motion to write");
  share_frames(motions);

  std::vector<MorphCurves> morphs;
  for (const CastMotion& one : cast)
    morphs.push_back(morphs_to_save(path, *one.file, one.motion, options));
  const bool reduces = options.tolerance_m > 0 && formats::extension_of(path) != ".fbx";
  std::vector<formats::SceneExport::Player> players;
  std::deque<formats::CharacterFile> rooted;
  std::vector<Rigid3> moves;
  std::vector<ClipEvent> events;
  for (std::size_t a = 0; a < cast.size(); ++a) {
    auto& [actor, file, motion] = cast[a];
    ClipCues cues =
        cues_of(motion, file->character, a == 0 ? options.marks : std::span<const Mark>(), options);
    for (ClipEvent& event : cues.events) {
      if (event.kind != "mark") event.name.insert(0, actor + ":");
      events.push_back(std::move(event));
    }
    file = &with_root_if_needed(*file, options, motion, rooted);
    moves = move_travel(motion, file->character, options.travel, moves);
    const KeyTolerance tolerance(options.tolerance_m, motion, file->character.bones);
    Clip clip = reduces ? to_reduced_clip(motion, tolerance) : to_clip(motion);
    clip.name = options.clip_name;
    clip.morphs = std::move(morphs[a]);
    for (auto& [name, values] : cues.curves)
      clip.curves[fmt::format("{}_{}", actor, name)] = std::move(values);
    players.push_back({actor, file, std::move(clip), tolerance});
  }
  std::ranges::stable_sort(events, {}, &ClipEvent::frame);
  if (options.events) write_events(path, options.clip_name, cast[0].motion, events);
  players[0].clip.events = std::move(events);
  move_props(props, moves);
  players.back().clip.props = prop_tracks(props);
  formats::write_players(path, std::move(players), options.file.mesh);
}

}  // namespace sinew::pipeline
