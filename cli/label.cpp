#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "cli/take_options.hpp"
#include "formats/actor_file.hpp"
#include "formats/output/run_files.hpp"
#include "formats/prop_file.hpp"
#include "pipeline/cpu_clock.hpp"
#include "pipeline/naming.hpp"
#include "pipeline/take_props.hpp"

namespace sinew::cli {
namespace {

struct LabelCall {
  std::filesystem::path points;
  std::vector<std::filesystem::path> subjects;
  std::vector<std::filesystem::path> props;
  std::filesystem::path output;
  std::filesystem::path report;
  bool live = false;
};

Json label_figures(const LabelCall& call, const NamedPoints& named, double seconds) {
  const LabelledTake& labelled = named.labelled;
  const MarkerTake& take = labelled.take;
  Json figures{{"take", call.points.string()},
               {"rate", take.rate},
               {"frames", take.frame_count},
               {"live", call.live},
               {"named_points", labelled.named_points},
               {"unnamed_points", labelled.unnamed_points},
               {"named_share", named.named_share()},
               {"us_per_frame", 1e6 * seconds / static_cast<double>(take.frame_count)}};
  const std::vector<double> shares = seen_shares(take);
  for (std::size_t a = 0; a < named.actors.size(); ++a) {
    const auto& [actor, source, marker_set] = named.actors[a];
    const LabelledActor& found = labelled.actors[a];
    figures["actors"].push_back({{"name", actor.name},
                                 {"names", source},
                                 {"marker_set", marker_set.empty() ? Json() : Json(marker_set)},
                                 {"frames_found", found.frames_found}});
    for (std::size_t m = 0; m < actor.markers.size(); ++m) {
      figures["markers"].push_back({{"actor", actor.name},
                                    {"name", actor.markers[m].name},
                                    {"named_share", shares[found.first_column + m]}});
    }
  }
  return figures;
}

void label_points(const LabelCall& call) {
  plan_output(call.output);
  plan_output(call.report);
  std::vector<Actor> subjects;
  std::ranges::transform(call.subjects, std::back_inserter(subjects), read_actor);
  Progress progress("labelling");
  MarkerFile file = read_marker_file(call.points);
  if (subjects.empty()) subjects = file.actors;
  MarkerFile output{.unit = file.unit, .extras = file.extras, .start_s = file.start_s};
  const double started = cpu_seconds();
  std::vector<PropPerformance> props = find_sure_props(read_props(call.props), file, call.live);
  NamedPoints named = name_points(std::move(file), call.points,
                                  {subjects, call.live, [&](double done) { progress.show(done); }});
  Json figures = label_figures(call, named, cpu_seconds() - started);
  output.take = std::move(named.labelled.take);
  name_props(props, output.take, call.points, call.live);
  figures["props"] = Json::array();
  for (const PropPerformance& one : props) {
    figures["props"].push_back({{"name", one.prop.name}, {"frames_found", one.frames_tracked()}});
  }
  if (named.unit_factor != 1) transform(output.take, Mat3::Identity() / named.unit_factor);
  write_marker_file(call.output, output);
  write_report(call.report, "Labels of " + call.points.filename().string(), figures);
  fmt::print("{}\n", call.output.string());
}

}  // namespace

void add_label(CLI::App& app) {
  const auto call = std::make_shared<LabelCall>();
  CLI::App& command = *app.add_subcommand("label", "Name unlabelled points");
  command.add_option("points", call->points, "A file of points; any names are ignored")->required();
  command
      .add_option("--subject", call->subjects,
                  "An actor, from `sinew subject`; once for each. With none, whoever is there")
      ->type_name("ACTOR.toml")
      ->allow_extra_args(false);
  add_prop_option(command, call->props);
  command.add_flag("--live", call->live, "Use only the past, as a live session does");
  command.add_option("-o,--output", call->output, "The .c3d, .trc or .csv file to write")
      ->required()
      ->check([](const std::string& name) {
        return is_marker_output(name) ? "" : std::string("the output is ") + kMarkerOutputs;
      });
  add_report_option(command, call->report);
  command.callback([call] { label_points(*call); });
}

}  // namespace sinew::cli
