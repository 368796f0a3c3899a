#include "pipeline/edit/library.hpp"

#include "core/contact/ground.hpp"
#include "formats/character/scene_file.hpp"
#include "formats/file.hpp"
#include "formats/template_file.hpp"
#include "pipeline/load_character.hpp"
#include "pipeline/offline/run_recipe.hpp"
#include "sim/performer.hpp"

namespace sinew::pipeline::edits {
namespace {

constexpr double kPerformerHz = 120;

Motion on_skeleton(SourceMotion source, const Skeleton& skeleton) {
  Motion motion = retarget_take(std::move(source), named_character(skeleton)).motion;
  for (PoseFrame& frame : motion.frames) {
    frame.pose.shifts.clear();
    for (JointIndex j = 1; j < skeleton.size(); ++j)
      skeleton[j].limits.clamp(frame.pose.rotations[j]);
  }
  return motion;
}

// A BVH from `sinew solve` keeps its bones. Any other skeleton gives only its size, and its
// fingers.
Skeleton skeleton_for(const Character& performer) {
  const Skeleton& own = performer.skeleton;
  Skeleton skeleton = formats::human_skeleton();
  Skeleton usual = scaled_template(skeleton, Physique(performer).size());
  for (const OptionalJoints& option : template_of(formats::human_skeleton()).options) {
    if (own.find(option.joints[0].name)) skeleton = with_joints(skeleton, option);
    if (option.are_fingers() && performer.bones.contains(option.joints[0].name))
      usual = with_joints(usual, option);
  }
  if (own.size() != skeleton.size()) return usual;
  for (Joint& joint : skeleton.joints) {
    const std::optional<JointIndex> same = own.find(joint.name);
    if (!same ||
        (joint.parent != kNoJoint && own[*same].parent != own.find(skeleton[joint.parent].name)))
      return usual;
    joint.offset = own[*same].offset;
    if (joint.tip && own[*same].tip) joint.tip = own[*same].tip;
  }
  const JointIndex ankle = legs_of(skeleton).front().ankle;
  skeleton.joints[0].offset.y() +=
      body_scale(skeleton) * formats::human_skeleton().rest_position(ankle).y() -
      skeleton.rest_position(ankle).y();
  return skeleton;
}

Motion solved_take(const Library::TakeName& name) {
  const auto has_one_actor = [&](const Take& take) {
    if (take.performances.size() == 1) return true;
    throw formats::FileError(name.path, "it has several actors; choose one, as with part = \"" +
                                            take.performances[0].actor.name + "\"");
  };
  const Recipe recipe{.take = name.path,
                      .actor = name.part,
                      .clean = name.clean ? WhenToClean::kAlways : WhenToClean::kIfCorrected};
  Motion motion =
      std::move(run_recipe(recipe, {.on_subjects = has_one_actor}).actors[0].solved.motion);
  const double floor_m = find_ground(contact_body(motion.skeleton), motion).height;
  for (PoseFrame& frame : motion.frames) frame.pose.root_position.y() -= floor_m;
  return motion;
}

Motion load_clip_source(const Library::TakeName& name) {
  if (name.path == sim::kPerformerTake)
    return sim::perform(with_fingers(formats::human_skeleton()), kPerformerHz, 1);
  if (!is_motion_file(name.path)) return solved_take(name);
  SourceMotion source = load_motion(name.path, name.part);
  const Skeleton skeleton = skeleton_for(source.performer);
  ready_for_live(source);
  return on_skeleton(std::move(source), skeleton);
}

}  // namespace

const Motion& Library::take(const TakeName& name) { return take(name, name); }

const Motion& Library::take(const TakeName& name, const TakeName& skeleton) {
  if (const auto known = takes_.find({name, skeleton}); known != takes_.end()) return known->second;
  if (name == skeleton) return takes_[{name, skeleton}] = load_clip_source(name);
  const Motion& own = take(name);
  return takes_[{name, skeleton}] =
             on_skeleton({named_character(own.skeleton), own}, take(skeleton).skeleton);
}

std::shared_ptr<const formats::CharacterFile> Library::character(
    const std::string& name_or_path, const std::filesystem::path& bones) {
  std::shared_ptr<const formats::CharacterFile>& kept = characters_[{name_or_path, bones}];
  if (!kept)
    kept = std::make_shared<formats::CharacterFile>(
        formats::with_morph_targets(load_character(name_or_path, bones)));
  return kept;
}

double Library::scale(const TakeName& skeleton, const formats::CharacterFile& character) {
  double& kept = scales_[{skeleton, &character}];
  if (kept == 0)
    kept = Retargeter(take(skeleton).skeleton, character.character, kPerformerHz).scale();
  return kept;
}

}  // namespace sinew::pipeline::edits
