#include <spdlog/spdlog.h>

#include <iostream>

#include "cli/commands.hpp"
#include "cli/files/take_call.hpp"
#include "formats/actor_file.hpp"
#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "pipeline/export/output_names.hpp"
#include "pipeline/offline/verdict/describe_result.hpp"
#include "report/subject_reports.hpp"
#include "report/verdict_report.hpp"

namespace sinew::cli {
namespace {

std::vector<std::string> notes_on(const TakeCall& call, const pipeline::Take& take,
                                  const pipeline::Performance& performance) {
  std::vector<std::string> notes{
      fmt::format("Fitted to {}, whose up axis is {}, to within {:.1f} mm on average.",
                  take.path.filename().string() +
                      (call.recipe.more_takes.empty()
                           ? ""
                           : fmt::format(" and {} more", call.recipe.more_takes.size())),
                  to_string(take.up), 1000 * performance.fit_residual_m),
      "To correct it, change a marker's bone or delete its line. Then fit it again, with",
      "`sinew subject TAKE --from THIS.toml -o NEW.toml`."};
  if (performance.names_source == pipeline::NameSource::kRecognised) {
    notes.push_back("The points were recognised as the " + performance.marker_set + " set.");
  } else if (!performance.marker_set.empty()) {
    notes.push_back("The names were read as those of the " + performance.marker_set + " set.");
  } else if (call.recipe.subjects.empty()) {
    notes.emplace_back(
        "Each marker's bone was found from its place, its motion and what its name says.");
  }
  std::vector<std::string> open;
  for (const OpenJoint& one : performance.open_joints)
    open.push_back(performance.actor.skeleton[one.joint].name);
  if (!open.empty())
    notes.push_back(
        fmt::format("The motion left open where these joints are: {}.", fmt::join(open, ", ")));
  for (const std::string& line : pipeline::describe_left_out(take))
    notes.push_back("Left out, " + line);
  return notes;
}

// Empty if the actor was not given by --from.
std::filesystem::path file_it_came_from(const TakeCall& call, const Actor& actor) {
  for (const std::filesystem::path& path : call.recipe.subjects) {
    if (formats::read_actor(path).name == actor.name) return path;
  }
  return {};
}

void fit_subject(const TakeCall& call) {
  // An actor that is fitted again may take the place of the one that it is made from.
  pipeline::TakeOutputs outputs(call.recipe.take, call.output, false, call.recipe.subjects);
  formats::plan_output(call.report);
  for (const std::filesystem::path& path : call.recipe.more_takes) formats::plan_input(path);
  Progress progress("fitting");
  const pipeline::RecipeResult result = pipeline::run_recipe(call.recipe, shown_on(progress));
  pipeline::log_result(result);
  const pipeline::Take& take = result.take;
  const std::vector<std::filesystem::path> paths = outputs.add_actors(take);
  for (std::size_t a = 0; a < paths.size(); ++a) {
    const pipeline::Performance& performance = take.performances[a];
    formats::write_actor(paths[a], performance.actor, notes_on(call, take, performance),
                         file_it_came_from(call, performance.actor));
    std::cout << paths[a].string() << '\n';
  }
  report::write_subject_report(call.report, take, paths);
}

}  // namespace

void add_subject(CLI::App& command) {
  const auto call = std::make_shared<TakeCall>();
  call->recipe = {.last_step = pipeline::Step::kFit, .refit = true};
  add_take_options(command, *call, ".toml")->check([](const std::string& name) {
    return formats::extension_of(name) == ".toml" ? "" : "the output is a .toml file";
  });
  command.add_option(
      "more", call->recipe.more_takes,
      "Further takes of the same actors with the same markers, to fit to all together");
  add_repeated_option(command, "--from", call->recipe.subjects, "ACTOR.toml",
                      "Keep the markers and bones of this actor, which you corrected");
  command.callback(
      [call] { report::reporting_refusal(call->report, [&] { fit_subject(*call); }); });
}

}  // namespace sinew::cli
