#include "pipeline/offline/save_motion.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "core/retarget/shape/anatomy.hpp"
#include "formats/bvh/bvh.hpp"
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

// Of a prop, or of a character that goes along with another.
void remove_travel(Motion& motion, const std::vector<Rigid3>& travel) {
  for (std::size_t f = 0; f < motion.frames.size(); ++f) {
    Pose& pose = motion.frames[f].pose;
    const Rigid3 place = travel[std::min(f, travel.size() - 1)].inverse() *
                         Rigid3{pose.rotations[0], pose.root_position};
    pose.root_position = place.translation;
    pose.rotations[0] = place.rotation;
  }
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
  for (Motion* motion : motions) motion->frames.resize(count, PoseFrame(motion->frames.back()));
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

std::optional<KeySummary> save_motion(const std::filesystem::path& path,
                                      const formats::CharacterFile& file, Motion motion,
                                      const SaveMotionOptions& options) {
  const Character& character = file.character;
  MorphCurves morphs = morphs_to_save(path, file, motion, options);
  std::vector<Motion> props = options.props;
  if (options.travel == Travel::kRemoved && !props.empty()) {
    const std::vector<Rigid3> travel = travel_of(motion, pelvis_of(character));
    for (Motion& prop : props) remove_travel(prop, travel);
  }
  move_travel(motion, character, options.travel);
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
  if (options.travel == Travel::kRemoved) {
    const std::vector<Rigid3> travel =
        travel_of(cast[0].motion, pelvis_of(cast[0].file->character));
    for (Motion* other : std::span(motions).subspan(1)) remove_travel(*other, travel);
  }
  const bool reduces = options.tolerance_m > 0 && formats::extension_of(path) != ".fbx";
  std::vector<formats::SceneExport::Player> players;
  for (std::size_t a = 0; a < cast.size(); ++a) {
    auto& [actor, file, motion] = cast[a];
    if (a == 0 || options.travel != Travel::kRemoved)
      move_travel(motion, file->character, options.travel);
    const KeyTolerance tolerance(options.tolerance_m, motion, file->character.bones);
    Clip clip = reduces ? to_reduced_clip(motion, tolerance) : to_clip(motion);
    clip.name = options.clip_name;
    clip.morphs = std::move(morphs[a]);
    players.push_back({actor, file, std::move(clip), tolerance});
  }
  players.back().clip.props = prop_tracks(props);
  formats::write_players(path, std::move(players), options.file.mesh);
}

}  // namespace sinew::pipeline
