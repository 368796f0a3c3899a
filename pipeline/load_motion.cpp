#include "pipeline/load_motion.hpp"

#include "core/body/motion_axes.hpp"
#include "core/retarget/standing_rest.hpp"
#include "formats/bvh.hpp"
#include "formats/character/character_file.hpp"
#include "formats/file.hpp"

namespace sinew {
namespace {

void bring_into_world(Motion& motion, const Humanoid& humanoid) {
  scale_motion(motion, humanoid.metres_per_unit);
  for (PoseFrame& frame : motion.frames) {
    Pose& pose = frame.pose;
    pose.root_position = humanoid.world_from_file * pose.root_position;
    pose.rotations[0] = humanoid.world_from_file * pose.rotations[0];
  }
}

SourceMotion load_bvh_motion(const std::filesystem::path& path, HumanoidHints hints) {
  // A stated unit is that of the file's numbers, which are read as centimetres.
  if (hints.metres_per_unit) *hints.metres_per_unit *= 100;
  SourceMotion source{.motion = read_bvh(path, BvhSlides::kKept)};
  if (source.motion.frames.empty()) throw FileError(path, "it has no frames");
  try {
    Humanoid humanoid = find_humanoid(source.motion, hints);
    bring_into_world(source.motion, humanoid);
    rest_in_t_pose(source.motion, humanoid.bones);
    source.performer.bones = std::move(humanoid.bones);
    source.guesses = std::move(humanoid.guesses);
  } catch (const std::invalid_argument& reason) {
    throw FileError(path, reason.what());
  }
  source.performer.name = path.stem().string();
  source.performer.skeleton = source.motion.skeleton;
  return source;
}

}  // namespace

bool is_motion_file(const std::filesystem::path& path) {
  return extension_of(path) == ".bvh" || is_character_format(path);
}

SourceMotion load_motion(const std::filesystem::path& path, const std::string& clip,
                         const HumanoidHints& hints) {
  if (!is_character_format(path)) return load_bvh_motion(path, hints);
  AnimatedCharacter animated = read_animated_character(path, clip, hints);
  return {std::move(animated.file.character), std::move(animated.motion), std::move(animated.clip),
          std::move(animated.file.guesses)};
}

}  // namespace sinew
