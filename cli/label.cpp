#include <spdlog/spdlog.h>

#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "cli/report.hpp"
#include "core/label/label_take.hpp"
#include "formats/actor_file.hpp"
#include "formats/file.hpp"
#include "formats/marker_file.hpp"
#include "pipeline/cpu_clock.hpp"

namespace sinew::cli {
namespace {

struct LabelCall {
  std::filesystem::path points;
  std::vector<std::filesystem::path> subjects;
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

Json label_figures(const LabelCall& call, const std::vector<Actor>& actors,
                   const LabelledTake& labelled, double seconds) {
  const MarkerTake& take = labelled.take;
  Json figures{{"take", call.points.string()},
               {"rate", take.rate},
               {"frames", take.frame_count},
               {"live", call.live},
               {"named_points", labelled.named_points},
               {"unnamed_points", labelled.unnamed_points},
               {"us_per_frame", 1e6 * seconds / static_cast<double>(take.frame_count)}};
  const std::vector<double> shares = seen_shares(take);
  for (std::size_t a = 0; a < actors.size(); ++a) {
    const LabelledActor& found = labelled.actors[a];
    figures["actors"].push_back({{"name", actors[a].name}, {"frames_found", found.frames_found}});
    for (std::size_t m = 0; m < actors[a].markers.size(); ++m) {
      figures["markers"].push_back({{"actor", actors[a].name},
                                    {"name", actors[a].markers[m].name},
                                    {"named_share", shares[found.first_column + m]}});
    }
  }
  return figures;
}

std::vector<Actor> read_subjects(const LabelCall& call) {
  std::vector<Actor> actors;
  for (const std::filesystem::path& path : call.subjects) {
    Actor actor = read_actor(path);
    if (std::ranges::count(actors, actor.name, &Actor::name) > 0) {
      throw FileError(path, fmt::format("another --subject is also named {}: change `name` in one",
                                        actor.name));
    }
    actors.push_back(std::move(actor));
  }
  return actors;
}

void label_points(const LabelCall& call) {
  if (call.subjects.empty()) {
    throw CLI::ValidationError(
        "--subject is needed: make the actor's file from a labelled take with `sinew subject`");
  }
  const std::vector<Actor> actors = read_subjects(call);
  Progress progress("labelling");
  MarkerFile file = read_marker_file(call.points);
  drop_model_outputs(file);
  const double started = cpu_seconds();
  LabelledTake labelled =
      label_take(file.take, actors,
                 {.live = call.live, .progress = [&](double done) { progress.show(done); }});
  if (labelled.named_points == 0) {
    throw FileError(
        call.points,
        fmt::format("no frame shows the actor {}: are they the same person and markers, in {}?",
                    actors.front().name, file.unit));
  }
  const Json figures = label_figures(call, actors, labelled, cpu_seconds() - started);
  for (std::size_t a = 0; a < actors.size(); ++a) {
    const std::size_t found = labelled.actors[a].frames_found;
    spdlog::info("{}: found in {} of {} frames", actors[a].name, found, file.take.frame_count);
    if (2 * found < file.take.frame_count) {
      spdlog::warn("{}: most frames do not show {}; if it is someone else, the names are unsound",
                   call.points.string(), actors[a].name);
    }
  }
  spdlog::info("{} points named and {} not", labelled.named_points, labelled.unnamed_points);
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
  command.add_option("--subject", call->subjects, "An actor, from `sinew subject`; once for each")
      ->type_name("ACTOR.toml")
      ->allow_extra_args(false);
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
