#include "cli/commands.hpp"
#include "cli/files/take_call.hpp"
#include "formats/output/run_files.hpp"
#include "pipeline/export/deliver_media.hpp"
#include "report/subject_reports.hpp"
#include "report/verdict_report.hpp"

namespace sinew::cli {
namespace {

void label(const TakeCall& call) {
  formats::plan_output(call.output);
  formats::plan_output(call.report);
  Progress progress("labelling");
  const pipeline::Take take = pipeline::run_recipe(call.recipe, shown_on(progress)).take;
  pipeline::log_findings(take.findings);
  formats::write_marker_file(call.output, take.file);
  pipeline::refer_to_media(take.media, call.output);
  report::write_label_report(call.report, take, call.recipe.live);
  fmt::print("{}\n", call.output.string());
}

}  // namespace

void add_label(CLI::App& command) {
  const auto call = std::make_shared<TakeCall>();
  pipeline::Recipe& recipe = call->recipe = {.last_step = pipeline::Step::kLabel};
  command.add_option("points", recipe.take, "A file of points; any names are ignored")->required();
  add_repeated_option(command, "--subject", recipe.subjects, "ACTOR.toml",
                      "An actor, from `sinew subject`; once for each. With none, whoever is there");
  add_prop_option(command, recipe.props);
  add_body_options(command, recipe);
  command.add_flag("--live", recipe.live, "Use only the past, as a live session does");
  command.add_option("-o,--output", call->output, "The .c3d, .trc or .csv file to write")
      ->required()
      ->check([](const std::string& name) {
        return formats::is_marker_output(name)
                   ? ""
                   : std::string("the output is ") + formats::kMarkerOutputs;
      });
  add_report_option(command, call->report);
  command.callback([call] { report::reporting_refusal(call->report, [&] { label(*call); }); });
}

}  // namespace sinew::cli
