#include "pipeline/edit/library.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "core/animate/carry.hpp"
#include "core/animate/poses.hpp"
#include "core/contact/ground.hpp"
#include "core/props/prop_take.hpp"
#include "core/retarget/shape/physique.hpp"
#include "formats/character/scene_file.hpp"
#include "formats/file.hpp"
#include "formats/take/take_contents.hpp"
#include "formats/template_file.hpp"
#include "pipeline/load_character.hpp"
#include "pipeline/offline/run_recipe.hpp"
#include "sim/performer.hpp"

namespace sinew::pipeline::edits {
namespace {

constexpr double kPerformerHz = 120;

// Its props and its belt grow with it.
void put_on_skeleton(SourceMotion source, const Skeleton& skeleton, ClipSource& clip) {
  source.motion.is_cycle = false;
  source.props = animate::prop_motions(source.motion, clip.props);
  for (const Prop& prop : clip.props) source.prop_markers.push_back(prop.offsets);
  RetargetedTake result = retarget_take(std::move(source), named_character(skeleton));
  clip.motion = std::move(result.motion);
  clip.belt = result.belt;
  transform(clip.markers, result.scale * Mat3::Identity());
  animate::attach_props(result.props, clip.motion);
  for (PoseFrame& frame : clip.motion.frames) {
    frame.pose.shifts.clear();
    for (JointIndex j = 1; j < skeleton.size(); ++j)
      skeleton[j].limits.clamp(frame.pose.rotations[j]);
  }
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

ClipSource clip_of_actor(RecipeResult& result, std::size_t actor) {
  ClipSource clip{std::move(result.actors[actor].solved.motion),
                  {},
                  result.ground.belt,
                  std::move(result.take.performances[actor].markers),
                  result.marks};
  formats::add_take_morphs(result.take.path, result.actors[actor].name, clip.motion);
  std::vector<Motion> props;
  for (const PropPerformance& one : result.take.props) {
    clip.props.push_back(one.prop);
    props.push_back(prop_motion(one, clip.motion, false));
  }
  animate::attach_props(props, clip.motion);
  const Rigid3 down{.translation = -result.ground.height * Vec3::UnitY()};
  for (PoseFrame& frame : clip.motion.frames) animate::move(frame, down);
  for (Sample& sample : clip.markers.samples) {
    if (sample) *sample += down.translation;
  }
  std::ranges::copy_if(result.findings, std::back_inserter(clip.findings), [&](const Finding& one) {
    return one.doubts &&
           (one.actor == result.actors[actor].name || (one.actor.empty() && actor == 0));
  });
  return clip;
}

ClipSource clip_of_motion(const Library::TakeName& name) {
  if (name.path == sim::kPerformerTake)
    return {sim::perform(with_fingers(formats::human_skeleton()), kPerformerHz, 1)};
  SourceMotion source = load_motion(name.path, name.part);
  const Skeleton skeleton = skeleton_for(source.performer);
  ready_for_live(source);
  ClipSource clip;
  put_on_skeleton(std::move(source), skeleton, clip);
  return clip;
}

}  // namespace

const std::map<std::string, ClipSource>& Library::solved(TakeName name) {
  name.part.clear();
  if (const auto known = solved_.find(name); known != solved_.end()) return known->second;
  const Recipe recipe{.take = name.path,
                      .up = given_.up,
                      .marker_sets = given_.marker_sets,
                      .subjects = name.subjects.empty() ? given_.subjects : name.subjects,
                      .props = name.props.empty() ? given_.props : name.props,
                      .clean = name.clean ? WhenToClean::kAlways : given_.clean,
                      .floor_m = given_.floor_m};
  RecipeResult result = run_recipe(recipe);
  std::map<std::string, ClipSource> actors;
  for (std::size_t a = 0; a < result.actors.size(); ++a)
    actors[result.actors[a].name] = clip_of_actor(result, a);
  return solved_[name] = std::move(actors);
}

const ClipSource& Library::take(const TakeName& name) {
  const std::pair key(name, Body{name});
  if (const auto known = takes_.find(key); known != takes_.end()) return known->second;
  if (name.path == sim::kPerformerTake || is_motion_file(name.path))
    return takes_[key] = clip_of_motion(name);
  const std::map<std::string, ClipSource>& actors = solved(name);
  if (name.part.empty() && actors.size() > 1) {
    throw formats::FileError(name.path, "it has several actors; choose one, as with part = \"" +
                                            actors.begin()->first + "\"");
  }
  const auto found = name.part.empty()
                         ? actors.begin()
                         : actors.find(name.part.substr(0, name.part.find_last_not_of(':') + 1));
  if (found != actors.end()) return found->second;
  throw formats::FileError(name.path, fmt::format("it has no actor named {}, only {}", name.part,
                                                  fmt::join(std::views::keys(actors), ", ")));
}

const ClipSource& Library::take(const TakeName& name, const Body& body) {
  if (body == Body{name}) return take(name);
  if (const auto known = takes_.find({name, body}); known != takes_.end()) return known->second;
  const Skeleton& skeleton = take(body.take).motion.skeleton;
  ClipSource clip = take(name);
  put_on_skeleton({named_character(clip.motion.skeleton), clip.motion},
                  body.adds_fingers ? with_fingers(skeleton) : skeleton, clip);
  return takes_[{name, body}] = std::move(clip);
}

std::shared_ptr<const formats::CharacterFile> Library::character(
    const std::string& name_or_path, const std::filesystem::path& bones) {
  std::shared_ptr<const formats::CharacterFile>& kept = characters_[{name_or_path, bones}];
  if (!kept)
    kept = std::make_shared<formats::CharacterFile>(
        formats::with_morph_targets(load_character(name_or_path, bones)));
  return kept;
}

void Library::set_profiles(const DraftProfiles& profiles) {
  if (profiles == profiles_) return;
  profiles_ = profiles;
  drafts_.clear();
  scales_.clear();
}

std::shared_ptr<const formats::CharacterFile> Library::with_draft(
    const std::shared_ptr<const formats::CharacterFile>& file,
    const std::filesystem::path& bone_file) {
  const auto profile = profiles_.find(bone_file);
  if (profile == profiles_.end()) return file;
  std::shared_ptr<const formats::CharacterFile>& draft = drafts_[file.get()];
  if (draft) return draft;
  const auto changed = std::make_shared<formats::CharacterFile>(*file);
  changed->character.profile = profile->second;
  return draft = changed;
}

double Library::scale(const Body& body, const formats::CharacterFile& character) {
  double& kept = scales_[{body, &character}];
  if (kept == 0)
    kept = Retargeter(take(body.take).motion.skeleton, character.character, kPerformerHz).scale();
  return kept;
}

}  // namespace sinew::pipeline::edits
