#include <spdlog/spdlog.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "cli/take_options.hpp"
#include "formats/actor_file.hpp"
#include "formats/file.hpp"

namespace sinew::cli {
namespace {

std::vector<std::string> notes_on(const TakeCall& call, const Take& take,
                                  const Performance& performance) {
  std::vector<std::string> notes{
      fmt::format("Fitted to {}, whose up axis is {}, to within {:.1f} mm on average.",
                  call.take.filename().string(), to_string(take.up),
                  1000 * performance.fit_residual_m),
      "To correct it, change a marker's bone or delete its line. Then fit it again, with",
      "`sinew subject TAKE --from THIS.toml -o NEW.toml`."};
  if (performance.names_source == "recognised") {
    notes.push_back("The points were recognised as the " + performance.marker_set + " set.");
  } else if (!performance.marker_set.empty()) {
    notes.push_back("The names were read as those of the " + performance.marker_set + " set.");
  } else if (call.subjects.empty()) {
    notes.emplace_back(
        "Each marker's bone was found from its place and motion, not from its name.");
  }
  for (const std::string& line : describe_left_out(take)) notes.push_back("Left out, " + line);
  return notes;
}

// Empty if the actor was not given by --from.
std::filesystem::path file_it_came_from(const TakeCall& call, const Actor& actor) {
  for (const std::filesystem::path& path : call.subjects) {
    if (read_actor(path).name == actor.name) return path;
  }
  return {};
}

void fit_subject(const TakeCall& call) {
  plan_outputs(call);
  const Progress progress("fitting");
  Findings findings;
  const Take take = load(call, findings);
  plan_actor_outputs(call, take);
  Json figures = take_figures(call, take);
  for (const Performance& performance : take.performances) {
    const Actor& actor = performance.actor;
    const auto output = output_for(call, take, actor);
    write_actor(output, actor, notes_on(call, take, performance), file_it_came_from(call, actor));
    std::cout << output.string() << '\n';

    Json& entry = figures["actors"].emplace_back(actor_figures(performance));
    entry["output"] = output.string();
    entry["mean_residual_mm"] = 1000 * performance.fit_residual_m;
    for (JointIndex j = 0; j < actor.skeleton.size(); ++j) {
      entry["bones"].push_back(
          {{"name", actor.skeleton[j].name}, {"length_mm", 1000 * actor.skeleton.bone(j).norm()}});
    }
    for (const WornMarker& marker : actor.markers) {
      figures["markers"].push_back({{"actor", actor.name},
                                    {"name", marker.name},
                                    {"bone", actor.skeleton[marker.bone].name}});
    }
  }
  figures["left_out"] = left_out_figures(take);
  write_report(call.report, "Actors of " + call.take.filename().string(), figures);
}

}  // namespace

void add_subject(CLI::App& app) {
  const auto call = std::make_shared<TakeCall>();
  CLI::App* command =
      app.add_subcommand("subject", "Fit an actor: bone lengths, and where the markers sit");
  add_take_options(*command, *call, ".toml")->check([](const std::string& name) {
    return extension_of(name) == ".toml" ? "" : "the output is a .toml file";
  });
  command
      ->add_option("--from", call->subjects,
                   "Keep the markers and bones of this actor, which you corrected")
      ->type_name("ACTOR.toml")
      ->allow_extra_args(false);
  call->refit = true;
  command->callback([call] { fit_subject(*call); });
}

}  // namespace sinew::cli
