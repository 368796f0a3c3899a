#include "pipeline/offline/load_motion.hpp"

#include <fmt/format.h>

#include "core/animate/cycle.hpp"
#include "core/body/motion_axes.hpp"
#include "core/retarget/shape/anatomy.hpp"
#include "core/retarget/shape/standing_rest.hpp"
#include "formats/bvh/bvh.hpp"
#include "formats/character/character_file.hpp"
#include "formats/file.hpp"
#include "formats/tables/motive_bones.hpp"

namespace sinew::pipeline {
namespace {

void bring_into_world(Motion& motion, const Humanoid& humanoid) {
  scale_motion(motion, humanoid.metres_per_unit);
  for (PoseFrame& frame : motion.frames) {
    Pose& pose = frame.pose;
    pose.root_position = humanoid.world_from_file * pose.root_position;
    pose.rotations[0] = humanoid.world_from_file * pose.rotations[0];
  }
}

// By its name or its number from 1. Of several bodies, none is picked in silence.
Motion chosen_root(const std::filesystem::path& path, const std::string& wanted) {
  std::vector<Motion> roots = read_skeleton_motions(path);
  if (roots.size() == 1) return std::move(roots[0]);
  std::vector<std::string> choices;
  std::vector<std::size_t> matches;
  for (std::size_t i = 0; i < roots.size(); ++i) {
    const std::string& name = roots[i].skeleton[0].name;
    choices.push_back(fmt::format("{} ({})", i + 1, name));
    if (wanted.empty() ? roots[i].skeleton.size() >= formats::kFewestBodyJoints
                       : wanted == name || wanted == std::to_string(i + 1))
      matches.push_back(i);
  }
  if (matches.size() == 1) return std::move(roots[matches[0]]);
  throw formats::FileError(
      path, fmt::format("choose one of its roots with --clip, or with part in an edit: {}",
                        fmt::join(choices, ", ")));
}

SourceMotion load_bvh_motion(const std::filesystem::path& path, const std::string& root,
                             HumanoidHints hints) {
  // A stated unit is that of the file's numbers, which are read as centimetres.
  if (hints.metres_per_unit && formats::extension_of(path) == ".bvh") *hints.metres_per_unit *= 100;
  SourceMotion source{.motion = chosen_root(path, root)};
  if (source.motion.frames.empty()) throw formats::FileError(path, "it has no frames");
  try {
    Humanoid humanoid = find_humanoid(source.motion, hints);
    bring_into_world(source.motion, humanoid);
    rest_in_t_pose(source.motion, humanoid.bones);
    source.performer.bones = std::move(humanoid.bones);
    source.guesses = std::move(humanoid.guesses);
  } catch (const std::invalid_argument& reason) {
    throw formats::FileError(path, reason.what());
  }
  source.performer.name = path.stem().string();
  source.performer.skeleton = source.motion.skeleton;
  return source;
}

SourceMotion load_animated(const std::filesystem::path& path, const std::string& clip,
                           const HumanoidHints& hints) {
  formats::AnimatedCharacter animated = formats::read_animated_character(path, clip, hints);
  return {std::move(animated.file.character), std::move(animated.motion), std::move(animated.clip),
          std::move(animated.file.guesses)};
}

}  // namespace

bool is_motion_file(const std::filesystem::path& path) {
  return formats::extension_of(path) == ".bvh" || formats::is_character_format(path) ||
         formats::has_only_motive_bones(path);
}

bool is_edit_file(const std::filesystem::path& path) {
  return formats::extension_of(path) == ".toml";
}

std::vector<Motion> read_skeleton_motions(const std::filesystem::path& path) {
  return formats::extension_of(path) == ".bvh" ? formats::read_bvh_roots(path)
                                               : formats::read_motive_bones(path);
}

SourceMotion load_motion(const std::filesystem::path& path, const std::string& clip,
                         const HumanoidHints& hints) {
  SourceMotion source = formats::is_character_format(path) ? load_animated(path, clip, hints)
                                                           : load_bvh_motion(path, clip, hints);
  source.motion.is_cycle = animate::closes(source.motion, pelvis_of(source.performer));
  return source;
}

}  // namespace sinew::pipeline
