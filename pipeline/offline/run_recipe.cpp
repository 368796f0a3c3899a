#include "pipeline/offline/run_recipe.hpp"

#include <spdlog/spdlog.h>

#include "core/fit/up_odds.hpp"
#include "core/physics/secondary_motion.hpp"
#include "core/retarget/shape/anatomy.hpp"
#include "core/retarget/shape/physique.hpp"
#include "formats/actor_file.hpp"
#include "formats/character/bones/bone_file.hpp"
#include "formats/corrections/corrections.hpp"
#include "formats/corrections/take_setup.hpp"
#include "formats/file.hpp"
#include "formats/paths.hpp"
#include "formats/prop_file.hpp"
#include "formats/take/spare_rays.hpp"
#include "formats/take/take_contents.hpp"
#include "formats/take_marks.hpp"
#include "pipeline/load_character.hpp"
#include "pipeline/marker_faults.hpp"
#include "pipeline/offline/scene_contacts.hpp"
#include "pipeline/offline/several_takes.hpp"
#include "pipeline/offline/verdict/describe_result.hpp"
#include "pipeline/offline/verdict/verdict.hpp"
#include "pipeline/spring_effects.hpp"
#include "platform/this_process.hpp"

namespace sinew::pipeline {
namespace {

// A resampled motion is held in memory whole.
constexpr double kMostResampledFrames = 2e6;

void log_guesses(const std::string& file, const std::vector<std::string>& guesses) {
  for (const std::string& guess : guesses) spdlog::info("{}: {}", file, guess);
}

TakeOptions take_options(const Recipe& recipe) {
  TakeOptions options{.props = formats::read_props(recipe.props),
                      .refit = recipe.refit,
                      .actor = recipe.actor,
                      .up = recipe.up,
                      .live = recipe.live,
                      .body = load_body_model(recipe.skeleton_template, recipe.marker_sets)};
  const std::optional<formats::TomlFile> corrections = corrections_of(recipe);
  formats::TakeSetup setup =
      corrections ? formats::read_take_setup(*corrections) : formats::TakeSetup();
  for (const auto& path : recipe.subjects.empty() ? setup.subjects : recipe.subjects)
    options.subjects.push_back(formats::read_actor(path));
  for (Prop& prop : setup.props) {
    if (std::ranges::count(options.props, prop.name, &Prop::name) == 0)
      options.props.push_back(std::move(prop));
  }
  options.marker_bones = std::move(setup.marker_bones);
  return options;
}

Take prepared_take(const Recipe& recipe, const RecipeHooks& hooks, TakeOptions options) {
  options.progress = [&](double share) { hooks.progress("labelling", share); };
  Take take = read_take(recipe.take);
  MarkerTake& points = take.file.take;
  if (recipe.mirror) {
    const bool x_is_up =
        std::abs(direction(recipe.up.value_or(take.file.up.value_or(find_up_axis(points)))).x()) >
        0;
    transform(points, (x_is_up ? Vec3(1, -1, 1) : Vec3(-1, 1, 1)).asDiagonal());
  }
  const bool lacks_names =
      recipe.last_step == Step::kClean ? needs_labels(points) : !is_labelled(points);
  if (lacks_names || recipe.last_step == Step::kLabel) label_points(take, options);
  return take;
}

class RecipeRun {
 public:
  RecipeRun(const Recipe& recipe, const RecipeHooks& hooks) : recipe_(recipe), hooks_(hooks) {}

  RecipeResult run() {
    check_recipe(recipe_);
    const bool is_motion = reaches(Step::kRetarget) && is_motion_file(recipe_.take);
    const std::optional<TakeOptions> options =
        is_motion ? std::nullopt : std::optional(take_options(recipe_));
    if (options)
      drives_rig_ = !is_humanoid(options->subjects.empty() ? options->body->skeleton
                                                           : options->subjects[0].skeleton);
    // A bad character is found before a long take is solved.
    for (const auto& [actor, name] : recipe_.characters) character_for(actor);
    if (hooks_.solved != nullptr) {
      result_ = *hooks_.solved;
      if (accepts_subjects()) retarget_solved();
      return std::move(result_);
    }
    if (options) {
      from_markers(*options);
    } else {
      from_motion();
    }
    // What is about the whole take comes first.
    std::vector<Finding>& findings = result_.findings;
    findings.insert(findings.begin(), result_.take.findings.begin(), result_.take.findings.end());
    std::ranges::stable_partition(findings,
                                  [](const Finding& finding) { return finding.frame_count == 0; });
    return std::move(result_);
  }

 private:
  bool reaches(Step step) const { return recipe_.last_step >= step; }

  std::function<void(double)> progress_of(const char* task) const {
    return [this, task](double share) { hooks_.progress(task, share); };
  }

  bool cleans() const {
    if (recipe_.clean != WhenToClean::kIfCorrected) return recipe_.clean == WhenToClean::kAlways;
    return !recipe_.corrections.empty() || recipe_.corrections_text ||
           formats::is_there(formats::corrections_beside(recipe_.take));
  }

  void read_contact_edits(std::span<const ContactBody> bodies, std::int64_t first_frame) {
    auto edits = contact_edits_of(recipe_, result_.take, bodies, first_frame);
    for (std::size_t a = 0; a < edits.size(); ++a)
      result_.actors[a].contact_edits = std::move(edits[a]);
  }

  void repair_joints(ActorResult& actor) const {
    const std::optional<formats::TomlFile> corrections = corrections_of(recipe_);
    if (!corrections || recipe_.clean == WhenToClean::kNever) return;
    std::vector<std::string> names;
    for (const Performance& performance : result_.take.performances) {
      if (recipe_.actor.empty()) names.push_back(performance.actor.name);
    }
    Motion& motion = actor.solved.motion;
    cleanup::repair_joints(motion,
                           formats::read_joint_repairs(*corrections, actor.name, names, motion));
  }

  void from_motion() {
    Take& take = result_.take;
    take.path = recipe_.take;
    take.media = formats::read_media_list(take.path);
    std::vector<std::filesystem::path> paths{take.path};
    paths.insert(paths.end(), recipe_.more_takes.begin(), recipe_.more_takes.end());
    for (const std::filesystem::path& path : paths)
      take.performances.push_back({{recipe_.actor.empty() ? path.stem().string() : recipe_.actor}});
    if (!accepts_subjects()) return;
    HumanoidHints hints;
    if (!recipe_.source_bones.empty()) hints = formats::read_bone_file(recipe_.source_bones);
    if (recipe_.up) hints.up = direction(*recipe_.up);
    std::vector<SourceMotion> sources;
    std::vector<ContactBody> bodies;
    for (const std::filesystem::path& path : paths) {
      SourceMotion& source = sources.emplace_back(load_motion(path, recipe_.clip, hints));
      log_guesses(path, source.guesses);
      Motion& motion = source.motion;
      const FrameRange frames = frames_of(recipe_.range.value_or(NumberedRange()), motion.start,
                                          motion.rate, motion.frames.size(), path);
      if (recipe_.range) cut(motion, frames);
      if (sources.size() == 1) take.media = media_after(take.media, frames.begin / motion.rate);
      bodies.push_back(contact_body(Physique(source.performer)));
      result_.actors.emplace_back(take.performances[result_.actors.size()].actor.name);
    }
    read_contact_edits(bodies, sources[0].motion.start.frame);
    retarget(std::move(sources));
  }

  void from_markers(const TakeOptions& options) {
    Take& take = result_.take =
        hooks_.prepared != nullptr ? *hooks_.prepared : prepared_take(recipe_, hooks_, options);
    if (!reaches(Step::kClean)) return;
    if (hooks_.keeps_steps) result_.measured = take.file.take;
    if (cleans()) clean(options);
    if (hooks_.keeps_steps) result_.cleaned = take.file.take;
    hooks_.on_cleaned(take.file);
    if (!reaches(Step::kFit)) return;
    result_.marks = formats::marks_of(take.file);
    hooks_.progress("fitting", 0);
    find_subjects(take, options);
    if (!recipe_.more_takes.empty()) fit_to_more_takes(options);
    if (const MarkerTake& whole = take.file.take; recipe_.range) {
      const FrameRange frames =
          frames_of(*recipe_.range, whole.start, whole.rate, whole.frame_count, take.path);
      cut(take, frames);
      for (Mark& mark : result_.marks)
        mark.time_s -= static_cast<double>(frames.begin) / whole.rate;
    }
    if (!accepts_subjects() || !reaches(Step::kSolve)) return;
    solve_actors();
    if (reaches(Step::kRetarget)) retarget_solved();
  }

  void retarget_solved() {
    const Take& take = result_.take;
    std::vector<SourceMotion> sources;
    for (ActorResult& actor : result_.actors) {
      SourceMotion& source = sources.emplace_back(named_character(actor.solved.motion.skeleton));
      source.motion = hooks_.keeps_steps ? actor.solved.motion : std::move(actor.solved.motion);
      formats::add_take_morphs(take.path, actor.name, source.motion);
    }
    add_props(take.props, sources[0]);
    retarget(std::move(sources));
  }

  void fit_to_more_takes(const TakeOptions& options) {
    Recipe recipe = recipe_;
    recipe.more_takes.clear();
    TakeOptions known = options;
    known.refit = false;
    known.subjects.clear();
    for (const Performance& performance : result_.take.performances)
      known.subjects.push_back(performance.actor);
    std::vector<Take> others;
    for (const std::filesystem::path& path : recipe_.more_takes) {
      recipe.take = path;
      Take& other = others.emplace_back(prepared_take(recipe, hooks_, known));
      if (formats::is_there(formats::corrections_beside(path)))
        clean_take(other.file, path, {.take = known});
      find_subjects(other, known);
    }
    fit_to_all_takes(result_.take, others, options);
  }

  std::vector<SettledSamples> settled_by_hand(const Performance& performance) const {
    std::vector<SettledSamples> settled;
    if (!result_.cleaning) return settled;
    const auto in_range = [&](std::size_t frame) -> std::size_t {
      return std::max<std::int64_t>(0,
                                    cleaned_start_.number(frame) - performance.markers.start.frame);
    };
    for (const cleanup::Repair& repair : result_.cleaning->repairs) {
      for (std::size_t m = 0; repair.by_hand && m < performance.columns.size(); ++m) {
        if (performance.columns[m] == repair.marker ||
            (repair.kind == cleanup::RepairKind::kSwap && performance.columns[m] == repair.other))
          settled.push_back({m, {in_range(repair.frames.begin), in_range(repair.frames.end)}});
      }
    }
    return settled;
  }

  void solve_actors() {
    const Take& take = result_.take;
    std::vector<ContactBody> bodies;
    std::vector<const MarkerTake*> markers;
    for (const Performance& performance : take.performances) {
      bodies.push_back(contact_body(performance.actor.skeleton));
      markers.push_back(&performance.markers);
    }
    result_.actors.resize(bodies.size());
    read_contact_edits(bodies, markers[0]->start.frame);
    const SpareRays rays = formats::is_take_file(take.path) && !recipe_.live
                               ? formats::read_spare_rays(take.path, markers)
                               : SpareRays();
    std::vector<TouchingBody> touching;
    for (std::size_t a = 0; a < bodies.size(); ++a) {
      const Performance& performance = take.performances[a];
      ActorResult& actor = result_.actors[a];
      actor.name = performance.actor.name;
      const std::vector<SettledSamples> settled = settled_by_hand(performance);
      actor.solved =
          solve_take(performance.actor, performance.markers,
                     {recipe_.live, recipe_.smooth, progress_of("solving"), recipe_.lock_feet, rays,
                      actor.contact_edits, take.strays, settled});
      repair_joints(actor);
      judge(performance, actor);
      touching.push_back({bodies[a], &actor.solved.motion});
    }
    result_.ground = find_take_contacts(recipe_, take, touching);
    for (std::size_t a = 0; a < bodies.size(); ++a)
      edit_contacts(result_.actors[a].contact_edits, bodies[a], *touching[a].motion);
  }

  void clean(TakeOptions options) {
    // Cleanup serves every actor, so that one's result does not depend on who else is asked for.
    options.actor.clear();
    options.progress = progress_of("cleaning");
    const double started = platform::cpu_seconds();
    const CleanedTake& cleaned = result_.cleaning.emplace(
        clean_take(result_.take.file, recipe_.take,
                   {recipe_.corrections, recipe_.longest_gap_s, recipe_.marker_cutoff_hz,
                    std::move(options), recipe_.corrections_text}));
    result_.cleaning_seconds = platform::cpu_seconds() - started;
    if (!reaches(Step::kFit))
      std::ranges::copy(cleaned.findings, std::back_inserter(result_.findings));
    const MarkerTake& points = result_.take.file.take;
    cleaned_start_ = points.start;
    for (const auto& [marker, frames, reason] : cleaned.questions) {
      result_.findings.push_back({FindingKind::kUndecidedRepair,
                                  "",
                                  {points.names[marker]},
                                  points.start.number(frames.begin),
                                  frames.size(),
                                  reason});
    }
    for (const cleanup::Repair& repair : cleaned.repairs) {
      if (!repair.is_unsure()) continue;
      result_.findings.push_back({FindingKind::kUnsureRepair, "", markers_of(repair, points),
                                  points.start.number(repair.frames.begin), repair.frames.size(),
                                  describe(repair, points),
                                  repair.kind != cleanup::RepairKind::kFill &&
                                      repair.kind != cleanup::RepairKind::kSpike});
    }
  }

  void judge(const Performance& performance, ActorResult& actor) {
    const std::optional<RelabelledTake>& relabelled = actor.solved.relabelled;
    const MarkerTake& markers = relabelled ? relabelled->markers : performance.markers;
    for (const auto& [marker, frames, from] :
         relabelled ? relabelled->changes : std::span<const Relabelling>()) {
      const std::string& name = performance.actor.markers[marker].name;
      result_.findings.push_back(
          {FindingKind::kRelabelled,
           actor.name,
           {name},
           markers.start.number(frames.begin),
           frames.size(),
           fmt::format("{} is solved from {}", name,
                       from ? "the point named " + performance.actor.markers[*from].name
                            : "a point without a name")});
    }
    actor.quality = assess(performance.actor, markers, actor.solved.motion);
    std::ranges::move(judge_motion(performance, actor.solved.motion, actor.quality),
                      std::back_inserter(result_.findings));
    for (const MarkerFault& fault : actor.solved.faults) {
      const auto count =
          static_cast<std::size_t>(fault.end.value_or(markers.frame_count) - fault.begin);
      result_.findings.push_back({FindingKind::kMarkerFault,
                                  actor.name,
                                  {performance.actor.markers[fault.marker].name},
                                  markers.start.number(fault.begin),
                                  count,
                                  describe(fault, performance.actor)});
    }
    for (const auto& [kind, frames, reason] : actor.quality.doubts) {
      result_.findings.push_back(
          {kind, actor.name, {}, markers.start.number(frames.begin), frames.size(), reason});
    }
  }

  void retarget(std::vector<SourceMotion> sources) {
    std::vector<const Character*> characters;
    for (std::size_t a = 0; a < sources.size(); ++a) {
      SourceMotion& source = sources[a];
      ActorResult& actor = result_.actors[a];
      const double seconds = static_cast<double>(source.motion.frames.size()) / source.motion.rate;
      if (recipe_.rate > source.motion.rate && seconds * recipe_.rate > kMostResampledFrames)
        throw formats::FileError(recipe_.take,
                                 "at that --fps it would have over two million frames");
      source.contact_edits = actor.contact_edits;
      actor.source = {source.performer, {}, source.clip, source.guesses};
      actor.character = character_for(actor.name);
      characters.push_back(&actor.character->character);
      try {
        if (drives_rig_)
          std::ignore = Retargeter(source.performer, *characters.back(), source.motion.rate);
      } catch (const std::invalid_argument& reason) {
        throw formats::FileError(value_for(recipe_.characters, actor.name), reason.what());
      }
    }
    std::vector<RetargetedTake> results;
    try {
      results = retarget_scene(std::move(sources), characters,
                               {{!recipe_.free_arms},
                                recipe_.rate,
                                progress_of("retargeting"),
                                recipe_.floor_m,
                                recipe_.leaves_belt});
    } catch (const std::invalid_argument& reason) {
      throw formats::FileError(recipe_.take, reason.what());
    }
    if (results[0].floor_tilt > 0 &&
        std::ranges::count(result_.findings, FindingKind::kTiltedFloor, &Finding::kind) == 0)
      result_.findings.push_back(remark_on_tilt(result_.actors[0].name, results[0].floor_tilt));
    for (std::size_t a = 0; a < results.size(); ++a) {
      ActorResult& actor = result_.actors[a];
      actor.retargeted = std::move(results[a]);
      actor.has_springs =
          effects_ && SecondaryMotion::is_needed(*characters[a], effects_->of(actor.name));
      if (actor.has_springs)
        bake_clip_springs(actor.retargeted.motion, *characters[a], effects_->of(actor.name));
    }
  }

  bool accepts_subjects() const {
    if (reaches(Step::kRetarget)) check_cast();
    return hooks_.on_subjects(result_.take);
  }

  void check_cast() const {
    std::vector<std::string> names;
    for (const Performance& performance : result_.take.performances)
      names.push_back(performance.actor.name);
    for (const ByActor* given : {&recipe_.characters, &recipe_.bones}) {
      for (const auto& [actor, value] : *given) {
        if (actor.empty() || !recipe_.actor.empty() || std::ranges::count(names, actor) > 0)
          continue;
        throw formats::FileError(recipe_.take, fmt::format("it has no actor named {}, only {}",
                                                           actor, fmt::join(names, ", ")));
      }
    }
    for (const std::string& name : names) {
      if (value_for(recipe_.characters, name).empty())
        throw WrongSettings("--character: none is given for " + name);
    }
  }

  const std::shared_ptr<const formats::CharacterFile>& character_for(const std::string& actor) {
    const std::pair key{value_for(recipe_.characters, actor), value_for(recipe_.bones, actor)};
    std::shared_ptr<const formats::CharacterFile>& file = characters_[key];
    if (file) return file;
    file =
        hooks_.character
            ? hooks_.character(key.first)
            : std::make_shared<formats::CharacterFile>(
                  drives_rig_ ? load_rig(key.first)
                              : load_character(key.first,
                                               key.second.empty()
                                                   ? if_there(bones_beside(key.first, recipe_.take))
                                                   : std::filesystem::path(key.second)));
    log_guesses(key.first, file->guesses);
    return file;
  }

  const Recipe& recipe_;
  const RecipeHooks& hooks_;
  std::optional<Effects> effects_ = spring_effects(recipe_.physics, recipe_.effects);
  // By the character and its bone file.
  std::map<std::pair<std::string, std::string>, std::shared_ptr<const formats::CharacterFile>>
      characters_;
  // The subjects are not human, so a character is posed by its joints' names.
  bool drives_rig_ = false;
  // What the repairs count their frames from.
  TakeStart cleaned_start_;
  RecipeResult result_;
};

}  // namespace

Take prepare_take(const Recipe& recipe, const RecipeHooks& hooks) {
  return prepared_take(recipe, hooks, take_options(recipe));
}

RecipeResult run_recipe(const Recipe& recipe, const RecipeHooks& hooks) {
  return RecipeRun(recipe, hooks).run();
}

}  // namespace sinew::pipeline
