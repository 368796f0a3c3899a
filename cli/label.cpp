#include <spdlog/spdlog.h>

#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "cli/report.hpp"
#include "core/label/beam_search.hpp"
#include "core/label/label_take.hpp"
#include "formats/actor_file.hpp"
#include "formats/file.hpp"
#include "formats/marker_file.hpp"
#include "pipeline/cpu_clock.hpp"

namespace sinew::cli {
namespace {

struct LabelCall {
  std::filesystem::path points;
  std::filesystem::path subject;
  std::filesystem::path output;
  std::filesystem::path report;
  bool live = false;
};

// Angles and forces are stored as points, but are nowhere in the room.
void drop_model_outputs(MarkerFile& file) {
  if (file.model_outputs.empty()) return;
  std::vector<std::size_t> measured;
  for (std::size_t c = 0; c < file.take.names.size(); ++c) {
    if (std::ranges::count(file.model_outputs, file.take.names[c]) == 0) measured.push_back(c);
  }
  spdlog::info("left out {} model outputs", file.model_outputs.size());
  file.take = select_markers(file.take, measured);
  file.model_outputs.clear();
}

Json label_figures(const LabelCall& call, const Actor& actor, const LabelledTake& labelled,
                   double seconds) {
  const MarkerTake& take = labelled.take;
  Json figures{{"take", call.points.string()},
               {"rate", take.rate},
               {"frames", take.frame_count},
               {"live", call.live},
               {"named_points", labelled.named_points},
               {"unnamed_points", labelled.unnamed_points},
               {"us_per_frame", 1e6 * seconds / static_cast<double>(take.frame_count)}};
  figures["actors"].push_back({{"name", actor.name}, {"frames_found", labelled.frames_found}});
  const std::vector<double> shares = seen_shares(take);
  for (std::size_t m = 0; m < actor.markers.size(); ++m) {
    figures["markers"].push_back(
        {{"actor", actor.name}, {"name", take.names[m]}, {"named_share", shares[m]}});
  }
  return figures;
}

void label_points(const LabelCall& call) {
  if (call.subject.empty()) {
    throw CLI::ValidationError(
        "--subject is needed: make the actor's file from a labelled take with `sinew subject`");
  }
  const Actor actor = read_actor(call.subject);
  Progress progress("labelling");
  MarkerFile file = read_marker_file(call.points);
  drop_model_outputs(file);
  const double started = cpu_seconds();
  LabelledTake labelled = label_take(
      file.take, actor, {.live = call.live, .progress = [&](double done) { progress.show(done); }});
  if (labelled.frames_found == 0) {
    throw FileError(
        call.points,
        fmt::format("no frame shows the actor {}: are they the same person and markers, "
                    "in {}, among at most {} points?",
                    actor.name, file.unit, kMostSearchedPoints));
  }
  const Json figures = label_figures(call, actor, labelled, cpu_seconds() - started);
  spdlog::info("{}: found in {} of {} frames; {} points named and {} not", actor.name,
               labelled.frames_found, file.take.frame_count, labelled.named_points,
               labelled.unnamed_points);
  if (2 * labelled.frames_found < file.take.frame_count) {
    spdlog::warn("{}: most frames do not show {}; if it is someone else, the names are unsound",
                 call.points.string(), actor.name);
  }
  file.take = std::move(labelled.take);
  write_marker_file(call.output, file);
  write_report(call.report, "Labels of " + call.points.filename().string(), figures);
  fmt::print("{}\n", call.output.string());
}

}  // namespace

void add_label(CLI::App& app) {
  const auto call = std::make_shared<LabelCall>();
  CLI::App& command = *app.add_subcommand("label", "Name unlabelled points after a saved actor");
  command.add_option("points", call->points, "Points, as C3D or TRC; any names are ignored")
      ->required();
  command.add_option("--subject", call->subject, "The actor, from `sinew subject`")
      ->type_name("ACTOR.toml");
  command.add_flag("--live", call->live, "Use only the past, as a live session does");
  command.add_option("-o,--output", call->output, "The .c3d or .trc file to write")
      ->required()
      ->check([](const std::string& name) {
        return is_marker_file(name) ? "" : "the output is a .c3d or .trc file";
      });
  add_report_option(command, call->report);
  command.callback([call] { label_points(*call); });
}

}  // namespace sinew::cli
