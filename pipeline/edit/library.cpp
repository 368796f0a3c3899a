#include "pipeline/edit/library.hpp"

#include "core/retarget/motion_contacts.hpp"
#include "formats/character/scene_file.hpp"
#include "formats/file.hpp"
#include "formats/template_file.hpp"
#include "pipeline/load_character.hpp"
#include "sim/performer.hpp"
#include "pipeline/offline/run_recipe.hpp"

namespace sinew::edits {
namespace {

constexpr double kPerformerHz = 120;

Motion on_figure(SourceMotion source, const Skeleton& figure) {
  Motion motion = retarget_take(std::move(source), named_character(figure)).motion;
  for (PoseFrame& frame : motion.frames) {
    frame.pose.shifts.clear();
    for (JointIndex j = 1; j < figure.size(); ++j) figure[j].limits.clamp(frame.pose.rotations[j]);
  }
  return motion;
}

// A BVH from `sinew solve` keeps its bones. Any other skeleton gives only its size.
Skeleton figure_for(const Character& performer) {
  Skeleton figure = human_skeleton();
  const Skeleton& own = performer.skeleton;
  const auto is_alike = [](const Joint& ours, const Joint& theirs) {
    return ours.name == theirs.name && ours.parent == theirs.parent;
  };
  if (!std::ranges::equal(figure.joints, own.joints, is_alike))
    return scaled_template(human_skeleton(), Physique(performer).size());
  for (JointIndex j = 0; j < figure.size(); ++j) {
    figure.joints[j].offset = own[j].offset;
    if (figure[j].tip && own[j].tip) figure.joints[j].tip = own[j].tip;
  }
  const JointIndex ankle = legs_of(figure).front().ankle;
  figure.joints[0].offset.y() += body_scale(figure) * human_skeleton().rest_position(ankle).y() -
                                 figure.rest_position(ankle).y();
  return figure;
}

Motion solved_take(const Library::TakeName& name) {
  const auto has_one_actor = [&](const Take& take) {
    if (take.performances.size() == 1) return true;
    throw FileError(name.path, "it has several actors; choose one, as with part = \"" +
                                   take.performances[0].actor.name + "\"");
  };
  const Recipe recipe{.take = name.path,
                      .actor = name.part,
                      .clean = name.clean ? WhenToClean::kAlways : WhenToClean::kIfCorrected};
  Motion motion = std::move(run_recipe(recipe, {.on_subjects = has_one_actor}).actors[0].solved.motion);
  const double floor_m = floor_height(Physique(named_character(motion.skeleton)), motion);
  for (PoseFrame& frame : motion.frames) frame.pose.root_position.y() -= floor_m;
  return motion;
}

Motion load(const Library::TakeName& name) {
  if (name.path == kPerformerTake) return perform(human_skeleton(), kPerformerHz, 1);
  if (!is_motion_file(name.path)) return solved_take(name);
  SourceMotion source = load_motion(name.path, name.part);
  const Skeleton figure = figure_for(source.performer);
  ready_for_live(source);
  return on_figure(std::move(source), figure);
}

}  // namespace

const Motion& Library::take(const TakeName& name) { return take(name, name); }

const Motion& Library::take(const TakeName& name, const TakeName& figure) {
  if (const auto known = takes_.find({name, figure}); known != takes_.end()) return known->second;
  if (name == figure) return takes_[{name, figure}] = load(name);
  const Motion& own = take(name);
  return takes_[{name, figure}] =
             on_figure({named_character(own.skeleton), own}, take(figure).skeleton);
}

std::shared_ptr<const CharacterFile> Library::character(const std::string& name_or_path,
                                                        const std::filesystem::path& bones) {
  std::shared_ptr<const CharacterFile>& kept = characters_[{name_or_path, bones}];
  if (!kept)
    kept = std::make_shared<CharacterFile>(with_morph_targets(load_character(name_or_path, bones)));
  return kept;
}

double Library::scale(const TakeName& figure, const CharacterFile& character) {
  double& kept = scales_[{figure, &character}];
  if (kept == 0)
    kept = Retargeter(take(figure).skeleton, character.character, kPerformerHz).scale();
  return kept;
}

}  // namespace sinew::edits
