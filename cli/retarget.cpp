#include "cli/retarget.hpp"

#include <spdlog/spdlog.h>

#include <iostream>
#include <map>

#include "cli/by_actor.hpp"
#include "cli/commands.hpp"
#include "cli/folder.hpp"
#include "cli/physics_options.hpp"
#include "cli/progress.hpp"
#include "cli/retarget_report.hpp"
#include "cli/solve_report.hpp"
#include "core/retarget/anatomy.hpp"
#include "formats/bvh.hpp"
#include "formats/character/bone_file.hpp"
#include "formats/file.hpp"
#include "pipeline/load_character.hpp"
#include "pipeline/reframe.hpp"

namespace sinew::cli {
namespace {

// A resampled motion is held in memory whole.
constexpr double kMostResampledFrames = 2e6;

struct RetargetCall : TakeCall {
  std::vector<std::string> characters;
  std::vector<std::string> bones;
  std::filesystem::path source_bones;
  std::string clip;
  std::string clip_name;
  double tolerance_mm = 0;
  double fps = 0;
  bool root_motion = false;
  bool in_place = false;
  bool no_mesh = false;
  bool free_arms = false;
  PhysicsCall physics;
};

void check_retarget_call(const RetargetCall& call) {
  plan_outputs(call);
  const std::string format = extension_of(call.output);
  if (call.no_mesh && format != ".fbx") throw CLI::ValidationError("--no-mesh is for FBX output");
  if (!call.clip.empty() && !is_character_format(call.take) &&
      (extension_of(call.take) != ".bvh" || read_bvh_roots(call.take).size() < 2))
    throw CLI::ValidationError(
        "--clip picks a clip of a glTF or FBX file, or one of a BVH's several roots");
  const bool markers = !is_motion_file(call.take);
  if (markers && !call.source_bones.empty())
    throw CLI::ValidationError("--source-bones is for a motion, and not for a marker take");
  if (!markers && !(call.subjects.empty() && call.props.empty() && call.corrections.empty()))
    throw CLI::ValidationError("--subject, --prop and --corrections are for a marker take");
  if (call.tolerance_mm > 0 && format == ".bvh")
    spdlog::warn("BVH has every frame, so --tolerance changes nothing");
}

void tell_guesses(const std::string& file, const std::vector<std::string>& guesses) {
  for (const std::string& guess : guesses) spdlog::info("{}: {}", file, guess);
}

class RetargetRun {
 public:
  explicit RetargetRun(const RetargetCall& call)
      : call_(call),
        characters_(by_actor("--character", call.characters)),
        bones_(by_actor("--bones", call.bones)) {}

  Findings run() {
    // A bad character is found before a long take is solved.
    for (const auto& [actor, name] : characters_) character_for(actor);
    if (is_motion_file(call_.take)) {
      from_motion();
    } else {
      from_markers();
    }
    if (!call_.lists_outputs) report_.write(call_.report, call_.take);
    return findings_;
  }

 private:
  const CharacterFile& character_for(const std::string& actor) {
    const std::pair key{value_for(characters_, actor), value_for(bones_, actor)};
    if (!files_.contains(key)) {
      files_.emplace(key, load_character(key.first, key.second));
      tell_guesses(key.first, files_.at(key).guesses);
    }
    return files_.at(key);
  }

  void check_actors(const Take& take) const {
    std::vector<std::string> names;
    for (const Performance& performance : take.performances)
      names.push_back(performance.actor.name);
    for (const auto* given : {&characters_, &bones_}) {
      for (const auto& [actor, value] : *given) {
        if (actor.empty() || !call_.actor.empty() || std::ranges::count(names, actor) > 0) continue;
        throw FileError(call_.take, fmt::format("it has no actor named {}, only {}", actor,
                                                fmt::join(names, ", ")));
      }
    }
    for (const std::string& name : names) {
      if (value_for(characters_, name).empty())
        throw CLI::ValidationError("--character", "none is given for " + name);
    }
  }

  // Returns each actor's.
  std::vector<std::filesystem::path> plan_files(const Take& take) {
    std::vector<std::filesystem::path> outputs = plan_actor_outputs(call_, take);
    for (const std::filesystem::path& output : outputs) {
      findings_.outputs.push_back(output);
      for (const PropPerformance& one : take.props) {
        if (holds_props(output)) break;
        plan_named_output(call_,
                          findings_.outputs.emplace_back(prop_file_beside(output, one.prop.name)));
      }
    }
    return outputs;
  }

  void from_motion() {
    HumanoidHints hints;
    if (!call_.source_bones.empty()) hints = read_bone_file(call_.source_bones);
    if (const auto up = parse_up_axis(call_.up)) hints.up = direction(*up);
    // A motion is one actor, named after its file.
    Take take;
    Actor& actor = take.performances.emplace_back().actor;
    actor.name = call_.actor.empty() ? call_.take.stem().string() : call_.actor;
    check_actors(take);
    const auto outputs = plan_files(take);
    if (call_.lists_outputs) return;
    SourceMotion source = load_motion(call_.take, call_.clip, hints);
    tell_guesses(call_.take.string(), source.guesses);
    std::vector<PoseFrame>& frames = source.motion.frames;
    if (const auto range = parse_range(call_.range))
      keep_frames(frames, frames_of(*range, 1, frames.size(), call_.take));
    dress(actor.name, std::move(source), outputs[0]);
  }

  void from_markers() {
    const Take take = load(call_, findings_);
    check_actors(take);
    const auto outputs = plan_files(take);
    for (std::size_t a = 0; a < outputs.size() && !call_.lists_outputs; ++a) {
      const Performance& performance = take.performances[a];
      const Actor& actor = performance.actor;
      SourceMotion source{.performer = named_character(actor.skeleton)};
      {
        Progress progress("solving");
        const SolveOptions options{.progress = [&](double share) { progress.show(share); }};
        SolvedTake solved = solve_take(actor, performance.markers, options);
        review_solve(performance, solved, findings_);
        source.motion = std::move(solved.motion);
      }
      add_props(take.props, source);
      dress(actor.name, std::move(source), outputs[a]);
    }
  }

  Travel travel_for(const Character& character, const std::filesystem::path& output) const {
    if (call_.in_place) return Travel::kRemoved;
    if (!call_.root_motion) return Travel::kOnHips;
    if (extension_of(output) == ".bvh" || extension_of(output) == ".vrma") {
      spdlog::warn("{}: only the hips move in this format, so they keep the travel",
                   output.string());
    } else if (root_bone(character) == kNoJoint) {
      spdlog::warn("{} has no bone above its hips, so they keep the travel", character.name);
    }
    return Travel::kOnRoot;
  }

  void dress(const std::string& actor, SourceMotion source, const std::filesystem::path& output) {
    const CharacterFile& file = character_for(actor);
    const double seconds = static_cast<double>(source.motion.frames.size()) / source.motion.rate;
    if (call_.fps > source.motion.rate && seconds * call_.fps > kMostResampledFrames)
      throw FileError(call_.take, "at that --fps it would have over two million frames");
    SaveMotionOptions saving{call_.clip_name, travel_for(file.character, output),
                             call_.tolerance_mm / 1000};
    saving.file.mesh = !call_.no_mesh;
    if (saving.clip_name.empty())
      saving.clip_name = source.clip.empty() ? call_.take.stem().string() : source.clip;
    const bool reporting = !call_.report.empty();
    if (reporting) report_.add_source(actor, source);

    Progress progress("retargeting");
    RetargetTakeOptions options{.rate = exact_rate(call_.fps)};
    options.retarget.adapt_arms = !call_.free_arms;
    options.progress = [&](double share) { progress.show(share); };
    RetargetedTake result = retarget_take(std::move(source), file.character, options);
    if (effects_) bake_physics(*effects_, actor, file.character, result.motion);
    if (reporting) report_.add_result(file, result);
    std::string line =
        fmt::format("{}: {} frames at {:.5g} Hz on {}", output.string(),
                    result.motion.frames.size(), result.motion.rate, file.character.name);
    saving.props = std::move(result.props);
    const auto keys = save_motion(output, file, std::move(result.motion), saving);
    if (reporting) report_.add_output(output, keys);
    if (keys && call_.tolerance_mm > 0)
      line += fmt::format(", with {} of {} keys", keys->kept, keys->before);
    std::cout << line << '\n';
  }

  const RetargetCall& call_;
  ByActor characters_, bones_;
  std::optional<Effects> effects_ = spring_effects(call_.physics);
  // By the character and its bone file.
  std::map<std::pair<std::string, std::string>, CharacterFile> files_;
  RetargetReport report_;
  Findings findings_;
};

void add_retarget_inputs(CLI::App& command, RetargetCall& call) {
  command
      .add_option("motion", call.take,
                  "A BVH file, an animated glTF or FBX, a marker take, or a folder")
      ->required();
  command
      .add_option("--character", call.characters,
                  "A glTF, GLB, VRM, FBX or BVH file, or a built-in character; NAME= for one actor")
      ->type_name("[NAME=]FILE")
      ->required()
      ->allow_extra_args(false);
  command.add_option("--bones", call.bones, "Overrides what is guessed of the character's bones")
      ->type_name("[NAME=]FILE.toml")
      ->allow_extra_args(false);
  command.add_option("--source-bones", call.source_bones, "The same for the motion's bones")
      ->type_name("FILE.toml");
  command
      .add_option("--clip", call.clip, "Which clip of an animated character; the last if not given")
      ->type_name("NAME");
  command.add_option("--actor", call.actor, "Take only this actor of several")->type_name("NAME");
  add_subject_option(command, call.subjects);
  add_repair_options(command, call);
  add_prop_option(command, call.props);
  add_up_option(command, call.up);
}

void add_retarget_outputs(CLI::App& command, RetargetCall& call) {
  command
      .add_option("-o,--output", call.output,
                  "A .glb, .vrm, .vrma, .fbx or .bvh file; {actor} in its name gives one per actor")
      ->required();
  command
      .add_option("--clip-name", call.clip_name, "The new clip's name; the motion's if not given")
      ->type_name("NAME");
  command
      .add_option("--tolerance", call.tolerance_mm,
                  "Keep few keys, with no joint or skin 3 cm from it straying further than this")
      ->type_name("MM")
      ->check(number_within(0, 100));
  command.add_option("--fps", call.fps, "Resample to this rate, such as 30 or 29.97")
      ->type_name("RATE")
      ->check(number_within(1, 1000));
  auto* root_motion = command.add_flag("--root-motion", call.root_motion,
                                       "Put travel and heading on the root bone");
  command.add_flag("--in-place", call.in_place, "Remove travel and heading")->excludes(root_motion);
  command.add_flag("--free-arms", call.free_arms,
                   "Only copy the arms' directions: keep no touch, and let them enter the body");
  command.add_flag("--no-mesh", call.no_mesh, "Write FBX with the skeleton alone");
  add_baked_physics_options(command, call.physics);
  add_report_option(command, call.report);
}

Findings retarget(const RetargetCall& call) {
  check_retarget_call(call);
  return RetargetRun(call).run();
}

FolderRules retarget_rules() {
  using Path = const std::filesystem::path&;
  return {[](Path path) { return is_marker_file(path) || is_motion_file(path); },
          [](Path path) { return is_clip_file(path) || extension_of(path) == ".bvh"; },
          ".glb, .vrm, .vrma, .fbx or .bvh", ".glb"};
}

}  // namespace

Findings retarget_by(std::vector<std::string> arguments, bool lists_outputs) {
  RetargetCall call;
  call.lists_outputs = lists_outputs;
  CLI::App command;
  add_retarget_inputs(command, call);
  add_retarget_outputs(command, call);
  std::ranges::reverse(arguments);
  command.parse(arguments);
  check_output_name(call.output, retarget_rules());
  return retarget(call);
}

void add_retarget(CLI::App& app) {
  const auto call = std::make_shared<RetargetCall>();
  CLI::App* command = app.add_subcommand("retarget", "Put a motion on a character");
  add_retarget_inputs(*command, *call);
  add_retarget_outputs(*command, *call);
  command->callback([call] {
    FolderRules rules = retarget_rules();
    for (const std::string& word : call->characters)
      rules.inputs.emplace_back(actor_and_value(word).second);
    for_each_take(*call, rules, retarget);
  });
}

}  // namespace sinew::cli
