#include "pipeline/edit/library.hpp"

#include "core/retarget/motion_contacts.hpp"
#include "formats/character/scene_file.hpp"
#include "formats/file.hpp"
#include "formats/template_file.hpp"
#include "pipeline/load_character.hpp"
#include "pipeline/prepare_take.hpp"
#include "pipeline/retarget_take.hpp"
#include "pipeline/simulation.hpp"
#include "pipeline/solve_take.hpp"
#include "sim/performer.hpp"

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

Library::Take solved_take(const Library::TakeName& name) {
  const sinew::Take take =
      prepare_take(name.path, {.take = {.actor = name.part}, .clean = name.clean});
  if (take.performances.size() > 1) {
    throw FileError(name.path, "it has several actors; choose one, as with part = \"" +
                                   take.performances[0].actor.name + "\"");
  }
  const Performance& performance = take.performances[0];
  Motion motion = solve_take(performance.actor, performance.markers).motion;
  const double floor_m = floor_height(Physique(named_character(motion.skeleton)), motion);
  for (PoseFrame& frame : motion.frames) frame.pose.root_position.y() -= floor_m;
  return {std::move(motion), performance.markers.first_frame};
}

Library::Take load(const Library::TakeName& name) {
  if (name.path == kPerformerTake) return {perform(human_skeleton(), kPerformerHz, 1)};
  if (!is_motion_file(name.path)) return solved_take(name);
  SourceMotion source = load_motion(name.path, name.part);
  const Skeleton figure = figure_for(source.performer);
  ready_for_live(source);
  return {on_figure(std::move(source), figure)};
}

}  // namespace

const Library::Take& Library::take(const TakeName& name) { return take(name, name); }

const Library::Take& Library::take(const TakeName& name, const TakeName& figure) {
  if (const auto known = takes_.find({name, figure}); known != takes_.end()) return known->second;
  if (name == figure) return takes_[{name, figure}] = load(name);
  const Take& own = take(name);
  SourceMotion source{named_character(own.motion.skeleton), own.motion};
  return takes_[{name, figure}] = {on_figure(std::move(source), take(figure).motion.skeleton),
                                   own.first_frame};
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
    kept = Retargeter(take(figure).motion.skeleton, character.character, kPerformerHz).scale();
  return kept;
}

}  // namespace sinew::edits
