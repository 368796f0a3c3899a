#include "pipeline/offline/retarget_take.hpp"

#include <algorithm>

#include "core/props/prop_take.hpp"
#include "core/retarget/footing.hpp"
#include "core/retarget/key_reduction.hpp"
#include "core/retarget/motion_contacts.hpp"
#include "core/smooth/motion_filter.hpp"
#include "formats/bvh/bvh.hpp"
#include "formats/fbx/write_fbx.hpp"
#include "formats/file.hpp"
#include "formats/paths.hpp"
#include "platform/this_process.hpp"

namespace sinew::pipeline {
namespace {

// Fingers that never leave their rest were not captured.
void forget_idle_fingers(const Motion& motion, BoneMap& bones) {
  const Anatomy body(Character{.skeleton = motion.skeleton, .bones = bones});
  for (const Anatomy::Side& side : body.sides) {
    const auto is_finger = [&](const auto& bone) {
      return std::ranges::any_of(side.fingers, [&](const Anatomy::Finger& finger) {
        return std::ranges::count(finger, bone.second) > 0;
      });
    };
    const auto is_knuckle = [&](const auto& bone) {
      return std::ranges::any_of(
          side.fingers, [&](const Anatomy::Finger& finger) { return finger[0] == bone.second; });
    };
    const auto moves = [&](const auto& bone) {
      return is_finger(bone) && std::ranges::any_of(motion.frames, [&](const PoseFrame& frame) {
               return frame.pose.rotations[bone.second].vec().norm() > 1e-4;
             });
    };
    // The knuckles stay, since they show how the hand lies.
    if (std::ranges::none_of(bones, moves))
      std::erase_if(bones, [&](const auto& bone) { return is_finger(bone) && !is_knuckle(bone); });
  }
}

void lower_scene(SourceMotion& source, double by) {
  for (PoseFrame& frame : source.motion.frames) frame.pose.root_position.y() -= by;
  for (std::vector<Vec3>& points : source.prop_points) {
    for (Vec3& point : points) point.y() -= by;
  }
}

void move_scene(SourceMotion& source, const Rigid3& move) {
  const auto move_motion = [&](Motion& motion) {
    for (PoseFrame& frame : motion.frames) {
      frame.pose.root_position = move * frame.pose.root_position;
      frame.pose.rotations[0] = move.rotation * frame.pose.rotations[0];
    }
  };
  move_motion(source.motion);
  std::ranges::for_each(source.props, move_motion);
  for (std::vector<Vec3>& points : source.prop_points) {
    for (Vec3& point : points) point = move * point;
  }
}

// Finds the contacts, and turns the floor level if it is not. Returns the tilt that it had.
double level_floor(const Physique& performer, SourceMotion& source) {
  detect_contacts(performer, source.motion);
  const std::optional<TiltedFloor> floor = tilted_floor(performer, source.motion);
  if (!floor) return 0;
  move_scene(source, floor->level_from_tilted());
  detect_contacts(performer, source.motion);
  return floor->tilt();
}

// For each frame, a footing for each leg.
std::vector<std::vector<Footing>> plan_feet(const Physique& performer, const Motion& motion) {
  std::vector<std::vector<Footing>> frames(motion.frames.size());
  for (std::size_t leg = 0; leg < performer.sides.size(); ++leg) {
    const std::vector<Footing> plan = plan_footing(performer, motion, leg);
    for (std::size_t f = 0; f < plan.size(); ++f) frames[f].push_back(plan[f]);
  }
  return frames;
}

Motion in_characters_world(Motion prop, const RetargetedTake& take) {
  for (PoseFrame& frame : prop.frames) {
    Vec3& place = frame.pose.root_position;
    place = take.scale * (place - take.floor_m * Vec3::UnitY());
  }
  return prop.rate == take.motion.rate ? prop : resampled(prop, take.motion.rate);
}

void remove_travel(std::vector<Motion>& props, const std::vector<Rigid3>& travel) {
  for (Motion& prop : props) {
    for (std::size_t f = 0; f < prop.frames.size(); ++f) {
      Pose& pose = prop.frames[f].pose;
      const Rigid3 place = travel[std::min(f, travel.size() - 1)].inverse() *
                           Rigid3{pose.rotations[0], pose.root_position};
      pose = {place.translation, {place.rotation}};
    }
  }
}

}  // namespace

void add_props(std::span<const PropPerformance> props, SourceMotion& source) {
  for (const PropPerformance& one : props) {
    const auto& [prop, frames] = one;
    const Motion& motion = source.props.emplace_back(prop_motion(one, source.motion, false));
    source.prop_points.resize(frames.size());
    for (std::size_t f = 0; f < frames.size(); ++f) {
      const Rigid3 place = world_from_joint(motion.skeleton, motion.frames[f].pose, 0);
      for (const Vec3& offset : prop.offsets) source.prop_points[f].push_back(place * offset);
    }
  }
}

void ready_for_live(SourceMotion& source) {
  forget_idle_fingers(source.motion, source.performer.bones);
  const Physique performer(source.performer);
  level_floor(performer, source);
  lower_scene(source, floor_height(performer, source.motion));
}

RetargetedTake retarget_take(SourceMotion source, const Character& target,
                             const RetargetTakeOptions& options) {
  Motion& motion = source.motion;
  const double source_rate = motion.rate;
  // Feet are planted at the higher of the two rates, where what lies between frames is least.
  if (options.rate > motion.rate) motion = resampled(motion, options.rate);
  // Filtering the result instead would move its planted feet.
  if (options.rate > 0) filter_for_rate(motion, options.rate);

  const bool is_humanoid = !target.bones.empty();
  if (is_humanoid) forget_idle_fingers(motion, source.performer.bones);
  Retargeter retargeter(source.performer, target, motion.rate, options.retarget);
  const std::optional<Physique> performer =
      is_humanoid ? std::optional<Physique>(source.performer) : std::nullopt;

  const double started = platform::cpu_seconds();
  RetargetedTake result{.motion = {target.skeleton, motion.rate, {}, motion.start}};
  std::vector<std::vector<Footing>> feet;
  if (performer) {
    if (same_rig(motion.skeleton, target.skeleton)) {
      detect_contacts(*performer, motion);
    } else {
      result.floor_tilt = level_floor(*performer, source);
      result.floor_m = floor_height(*performer, motion);
    }
    lower_scene(source, result.floor_m);
    feet = plan_feet(*performer, motion);
  }
  result.scale = retargeter.scale();
  const std::size_t count = motion.frames.size();
  result.motion.frames.reserve(count);
  for (std::size_t f = 0; f < count; ++f) {
    std::span<const Vec3> props;
    const auto then = static_cast<std::size_t>(static_cast<double>(f) * source_rate / motion.rate);
    if (then < source.prop_points.size()) props = source.prop_points[then];
    result.motion.frames.push_back(performer ? retargeter.retarget(motion.frames[f], feet[f], props)
                                             : retargeter.retarget(motion.frames[f]));
    if (options.progress && f % 1024 == 0)
      options.progress(static_cast<double>(f) / static_cast<double>(count));
  }
  result.seconds_per_frame = (platform::cpu_seconds() - started) / static_cast<double>(count);
  if (options.rate > 0 && options.rate < motion.rate)
    result.motion = interpolated(result.motion, options.rate);
  for (const Motion& prop : source.props) result.props.push_back(in_characters_world(prop, result));
  return result;
}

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
  std::vector<Motion> props = options.props;
  if (options.travel == Travel::kRemoved && !props.empty())
    remove_travel(props, travel_of(motion, pelvis_of(character)));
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
  for (const Motion& prop : props)
    clip.props.push_back({prop.skeleton[0].name, to_clip(prop).tracks[0]});
  if (is_fbx) return formats::write_fbx(path, file, clip, {options.file.mesh, tolerance});
  formats::write_clip(path, file, clip, options.file);
  return summary;
}

}  // namespace sinew::pipeline
