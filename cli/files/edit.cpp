#include <spdlog/spdlog.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "cli/progress.hpp"
#include "core/animate/carry.hpp"
#include "formats/character/scene_file.hpp"
#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "formats/tables/joint_angles.hpp"
#include "pipeline/edit/film.hpp"
#include "pipeline/export/deliver_media.hpp"
#include "pipeline/export/output_names.hpp"
#include "pipeline/export/save_motion.hpp"
#include "pipeline/morph_drivers.hpp"
#include "report/edit_report.hpp"
#include "sim/characters.hpp"

namespace sinew::cli {
namespace {

struct EditCall {
  std::filesystem::path edits, output, report;
  std::string actor;
  std::string character;
  double tolerance_mm = 0;
  std::string clip_name;
};

void write_whole_scene(const EditCall& call, const pipeline::edits::Film& film) {
  formats::SceneExport scene{.scenery = film.scenery, .frames = film.frames};
  for (const pipeline::edits::Film::Player& player : film.players) {
    const Motion motion = film.motion(player);
    const formats::CharacterFile* file = film.script.roles[player.role].file.get();
    formats::SceneExport::Player& shown = scene.players.emplace_back(
        player.name, file,
        call.tolerance_mm > 0 ? to_reduced_clip(motion, KeyTolerance(call.tolerance_mm / 1000,
                                                                     motion, file->character.bones))
                              : to_clip(motion));
    shown.clip.name = call.clip_name;
    for (const Motion& prop : animate::prop_motions(motion, film.script.roles[player.role].props))
      shown.clip.props.push_back({prop.skeleton[0].name, to_clip(prop).tracks[0]});
    pipeline::drive_morphs(*file, motion, shown.clip.morphs);
  }
  formats::write_scene(call.output, scene);
}

std::vector<std::string> write_each_actor(const EditCall& call, const pipeline::edits::Film& film,
                                          pipeline::TakeOutputs& planned) {
  pipeline::Take cast{call.edits};
  std::vector<const pipeline::edits::Film::Player*> chosen;
  for (const pipeline::edits::Film::Player& player : film.players) {
    if (call.actor.empty() ? player.extra.has_value() : player.name != call.actor) continue;
    cast.performances.push_back({{player.name}});
    chosen.push_back(&player);
  }
  if (chosen.empty()) throw formats::FileError(call.edits, "it has no actor named " + call.actor);
  planned.add_actors(cast);
  const std::vector<std::string>& outputs = planned.all();
  for (const pipeline::edits::Film::Player* player : chosen) {
    const pipeline::edits::Role& role = film.script.roles[player->role];
    const std::filesystem::path output =
        pipeline::output_for(call.output, cast, Actor{player->name});
    const std::vector<Motion> props = animate::prop_motions(film.motion(*player), role.props);
    const bool props_go_beside =
        formats::is_motion_output(output) || !pipeline::holds_props(output);
    for (const Motion& prop : props) {
      if (props_go_beside) planned.add(pipeline::prop_file_beside(output, prop.skeleton[0].name));
    }
    if (!formats::is_motion_output(output)) {
      pipeline::save_motion(
          output, *role.file, film.motion(*player),
          {.clip_name = call.clip_name, .tolerance_m = call.tolerance_mm / 1000, .props = props});
    } else {
      for (const Motion& prop : props)
        formats::write_motion(pipeline::prop_file_beside(output, prop.skeleton[0].name), prop);
      formats::write_motion(output, role.character.empty() ? film.motion(*player)
                                                           : rooted_at_hips(film.motion(*player),
                                                                            role.file->character));
    }
  }
  const bool has_morphs =
      std::ranges::any_of(film.script.roles, [](const auto& role) { return !role.morphs.empty(); });
  if (has_morphs && formats::is_motion_output(call.output))
    spdlog::warn("{}: it has no mesh, so the morph weights are left out", outputs[0]);
  if (!film.frames[0].empty() || film.players.size() > film.script.roles.size())
    spdlog::warn(
        "{}: objects, cameras, crowds, cloth and particles are only in a .glb of the whole "
        "scene",
        outputs[0]);
  return outputs;
}

void edit(EditCall call) {
  pipeline::TakeOutputs planned(call.edits, call.output);
  formats::plan_output(call.report);
  Progress progress("editing");
  if (call.clip_name.empty()) call.clip_name = call.edits.stem().string();
  if (call.character.empty() && !formats::is_motion_output(call.output))
    call.character = sim::kBuiltInCharacters[0];
  pipeline::edits::Library library(call.character);
  pipeline::edits::Script script = read_script(formats::TomlFile(call.edits), library);
  progress.show(0.5);
  const pipeline::edits::Film film = make_film(std::move(script));
  pipeline::log_findings(film.script.findings);
  for (const auto& [frames, text] : film.shortfalls)
    spdlog::warn("from {:.2f} s, {}", frames.begin / film.script.rate, text);
  const bool is_whole = formats::extension_of(call.output) == ".glb" && call.actor.empty() &&
                        !pipeline::has_actor_field(call.output);
  if (is_whole) write_whole_scene(call, film);
  const std::vector<std::string> outputs =
      is_whole ? std::vector{call.output.string()} : write_each_actor(call, film, planned);
  for (const auto& path : pipeline::media_outputs(film.script.media, outputs[0]))
    formats::plan_output(path);
  pipeline::deliver_media(film.script.media, outputs[0], film.script.start.value_or(TakeStart()),
                          static_cast<double>(film.frames.size()) / film.script.rate);
  for (const std::string& output : outputs)
    std::cout << fmt::format("{}: {} frames at {:.5g} Hz\n", output, film.frames.size(),
                             film.script.rate);
  report::write_edit_report(call.report, film, outputs);
}

}  // namespace

void add_edit(CLI::App& command) {
  const auto call = std::make_shared<EditCall>();
  command.add_option("edits", call->edits, "The edit file")->type_name("EDITS.toml")->required();
  command
      .add_option(
          "-o,--output", call->output,
          "A .glb of the whole scene, or for each actor a .bvh, .fbx, .vrm, .vrma, .csv or .mot")
      ->required()
      ->check([](const std::string& name) {
        return formats::is_clip_file(name) || formats::is_motion_output(name)
                   ? ""
                   : "the output is a .glb, .bvh, .fbx, .vrm, .vrma, .csv or .mot file";
      });
  command.add_option("--character", call->character, "For actors to whom the file gives none")
      ->type_name("FILE");
  command.add_option("--actor", call->actor, "Write only this actor")->type_name("NAME");
  command
      .add_option("--clip-name", call->clip_name, "The new clip's name; the file's if not given")
      ->type_name("NAME");
  command.add_option("--tolerance", call->tolerance_mm, "Keep few keys, as `retarget` does")
      ->type_name("MM")
      ->check(number_within(0, 100));
  add_report_option(command, call->report);
  command.callback([call] { edit(*call); });
}

}  // namespace sinew::cli
