#include <iostream>

#include "cli/clean_report.hpp"
#include "cli/commands.hpp"
#include "cli/folder.hpp"
#include "cli/progress.hpp"
#include "dynamics/flight.hpp"
#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "pipeline/cpu_clock.hpp"
#include "pipeline/solve_take.hpp"
#include "pipeline/take_props.hpp"

namespace sinew::cli {
namespace {

struct CleanCall : TakeCall {
  double smooth_hz = 0;
  double longest_gap_s = CleanTakeOptions().longest_gap_s;
};

// Empty for C3D, which alone has a place of its own for it.
std::filesystem::path filled_list_of(std::filesystem::path output) {
  return extension_of(output) == ".c3d" ? std::filesystem::path() : output.concat(".filled.json");
}

void write_filled_list(const std::filesystem::path& path, const MarkerFile& file) {
  const MarkerTake& take = file.take;
  Json filled = Json::array();
  for (std::size_t m = 0; m < take.names.size() && !file.filled.empty(); ++m) {
    const auto is_filled = [&](std::size_t f) { return file.filled[f * take.names.size() + m]; };
    for (const FrameRange& frames : ranges_where(take.frame_count, is_filled))
      filled.emplace_back(Json{{"marker", take.names[m]}}).update(frame_figures(frames, take));
  }
  write_file(path, json_text({{"version", 1}, {"filled", filled}}));
}

// Null if the markers are no body that can be solved.
Json flight_figures(MarkerFile file, const CleanCall& call) {
  TakeOptions options = take_options(call);
  options.label = false;
  Json rows = Json::array();
  try {
    for (const Performance& performance :
         load_take_with_props(std::move(file), call.take, options).performances) {
      for (const Flight& flight :
           unballistic_flights(solve_take(performance.actor, performance.markers).motion)) {
        Json& row = rows.emplace_back(Json{{"actor", performance.actor.name}});
        row.update(frame_figures(flight.frames, performance.markers));
        row.update({{"fall_m_s2", flight.fall_m_s2}, {"stray_mm", 1000 * flight.stray_m}});
      }
    }
  } catch (const FileError&) {
    return {};
  }
  return rows;
}

Findings clean(const CleanCall& call) {
  plan_outputs(call);
  const std::filesystem::path filled_list = filled_list_of(call.output);
  plan_output(filled_list);
  Progress progress("cleaning");
  CleanTakeOptions options{call.corrections, call.longest_gap_s, call.smooth_hz,
                           take_options(call)};
  options.take.progress = [&](double share) { progress.show(share); };
  MarkerFile file = read_marker_file(call.take);
  if (needs_labels(file.take)) label_file(file, call.take, options.take);
  const bool plots = extension_of(call.report) == ".html";
  const MarkerTake before = plots ? file.take : MarkerTake();
  const double started = cpu_seconds();
  const CleanedTake cleaned = clean_take(file, call.take, options);
  const double seconds = cpu_seconds() - started;
  write_marker_file(call.output, file);
  if (!filled_list.empty()) write_filled_list(filled_list, file);

  const MarkerTake& take = file.take;
  Findings findings{.outputs = {call.output.string()}};
  tell_cleaning(cleaned, take, findings);
  std::cout << fmt::format("{}: {} repairs, {} places to check\n", call.output.string(),
                           findings.repairs, findings.places);
  if (call.report.empty()) return findings;
  Json figures{{"take", call.take.string()},
               {"output", call.output.string()},
               {"rate", take.rate},
               {"frames", take.frame_count},
               {"first_frame", take.first_frame},
               {"us_per_frame", 1e6 * seconds / static_cast<double>(take.frame_count)},
               {"smooth_hz", call.smooth_hz > 0 ? Json(call.smooth_hz) : Json()}};
  figures["unballistic_flights"] = flight_figures(file, call);
  figures.update(cleaning_figures(cleaned, take));
  write_report(call.report, "Cleaning of " + call.take.filename().string(), figures,
               plots ? cleaning_plots(cleaned, before, take) : std::vector<ReportSection>());
  return findings;
}

}  // namespace

void add_clean(CLI::App& app) {
  const auto call = std::make_shared<CleanCall>();
  CLI::App& command = *app.add_subcommand("clean", "Repair a take's swaps, spikes and gaps");
  command.add_option("take", call->take, "Markers, or a folder of takes")->required();
  command.add_option("-o,--output", call->output, "A .c3d, .trc or .csv file, or a folder")
      ->required();
  add_corrections_option(command, *call);
  command
      .add_option("--smooth", call->smooth_hz, "Also smooth away what is faster, but for impacts")
      ->type_name("HZ")
      ->check(number_within(1, 1000));
  command.add_option("--max-gap", call->longest_gap_s, "Leave longer gaps open")
      ->type_name("SECONDS")
      ->check(number_within(0, 3600))
      ->capture_default_str();
  add_subject_option(command, call->subjects);
  add_up_option(command, call->up);
  add_report_option(command, call->report);
  command.callback([call] {
    for_each_take(*call, {is_marker_file, is_marker_output, kMarkerOutputs, ".c3d", true, false},
                  clean);
  });
}

}  // namespace sinew::cli
