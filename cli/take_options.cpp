#include "cli/take_options.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <map>

#include "cli/clean_report.hpp"
#include "cli/job_outputs.hpp"
#include "cli/progress.hpp"
#include "formats/actor_file.hpp"
#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "formats/paths.hpp"
#include "formats/prop_file.hpp"
#include "pipeline/prepare_take.hpp"
#include "pipeline/reframe.hpp"

namespace sinew::cli {
namespace {

constexpr std::size_t kLongestLogLine = 160;

// With `apart`, the output's name tells whose it is even if it has no field for that.
std::filesystem::path output_named(const TakeCall& call, const Take& take, const std::string& whose,
                                   bool apart) {
  const std::string part = as_file_name(whose);
  const auto actors = std::ranges::count(
      take.performances, part, [](const Performance& one) { return as_file_name(one.actor.name); });
  const auto props = std::ranges::count(
      take.props, part, [](const PropPerformance& one) { return as_file_name(one.prop.name); });
  if (actors + props > 1) {
    throw FileError(call.take, "two actors or props would share the file name " + part +
                                   "; rename one, or write each actor with --actor");
  }
  std::string name = call.output.string();
  if (apart && name.find(kActorField) == std::string::npos) {
    name.insert(name.size() - call.output.extension().string().size(),
                "-" + std::string(kActorField));
  }
  for (auto at = name.find(kActorField); at != std::string::npos; at = name.find(kActorField)) {
    name.replace(at, kActorField.size(), part);
  }
  return name;
}

// An actor that is fitted again may take the place of the one that it is made from.
void plan_result(const TakeCall& call, const std::filesystem::path& output) {
  const auto subject = std::ranges::find(call.subjects, real_path(output), real_path);
  const bool updates = call.refit && subject != call.subjects.end();
  plan_output(output, {.updates = updates ? *subject : std::filesystem::path()});
}

}  // namespace

std::string check_axis(const std::string& axis) {
  return parse_up_axis(axis) ? "" : "an axis is X, Y or Z, with a sign if need be";
}

std::function<std::string(const std::string&)> number_within(double least, double most) {
  return [=](const std::string& text) {
    const double value = std::strtod(text.c_str(), nullptr);
    return value >= least && value <= most ? "" : fmt::format("it is from {} to {}", least, most);
  };
}

double exact_rate(double fps) {
  const double whole = std::round(fps * 1.001);
  return whole != fps && whole > 0 && std::abs(whole / 1.001 - fps) < 0.005 ? whole / 1.001 : fps;
}

void add_up_option(CLI::App& command, std::string& up) {
  command.add_option("--up", up, "The take's up axis, such as Z or -Y; found if not given")
      ->type_name("AXIS")
      ->check(check_axis);
}

void add_subject_option(CLI::App& command, std::vector<std::filesystem::path>& subjects) {
  command.add_option("--subject", subjects, "An actor from `sinew subject`; repeat for several")
      ->type_name("ACTOR.toml")
      ->allow_extra_args(false);
}

void add_range_option(CLI::App& command, std::string& range) {
  command
      .add_option("--range", range, "Only these frames, as the file numbers them, with both ends")
      ->type_name("FIRST:LAST")
      ->check([](const std::string& text) {
        return parse_range(text) ? "" : "a range is two frames in order, as in 100:250";
      });
}

void add_corrections_option(CLI::App& command, TakeCall& call) {
  command
      .add_option("--corrections", call.corrections,
                  "Repairs that a person asks for; TAKE.corrections.toml if that exists")
      ->type_name("FILE.toml");
}

void add_repair_options(CLI::App& command, TakeCall& call) {
  command.add_flag("--clean", call.clean,
                   "Repair swaps, spikes and gaps first, as `sinew clean` does");
  add_corrections_option(command, call);
  add_range_option(command, call.range);
}

void add_prop_option(CLI::App& command, std::vector<std::filesystem::path>& props) {
  command.add_option("--prop", props, "A rigid prop from `sinew prop`; repeat for several")
      ->type_name("PROP.toml")
      ->allow_extra_args(false);
}

CLI::Option* add_take_options(CLI::App& command, TakeCall& call, const std::string& outputs) {
  command
      .add_option("take", call.take,
                  "Markers, with or without names, as C3D, TRC, CSV, TSV or a recorded take")
      ->required();
  command.add_option("--actor", call.actor, "Take only this actor of several")->type_name("NAME");
  add_up_option(command, call.up);
  add_report_option(command, call.report);
  return command
      .add_option("-o,--output", call.output,
                  "The " + outputs + " file to write; {actor} in its name gives one per actor")
      ->required();
}

void plan_outputs(const TakeCall& call) {
  if (call.lists_outputs) return;
  if (call.output.string().find(kActorField) == std::string::npos) plan_result(call, call.output);
  plan_output(call.report);
  plan_input(call.take);
}

void plan_named_output(const TakeCall& call, const std::filesystem::path& output) {
  if (!call.lists_outputs && output != call.output) plan_result(call, output);
}

void make_folder_for(const std::filesystem::path& output) {
  std::error_code error;
  const auto folder = output.parent_path();
  if (!folder.empty() && folder.string().find(kActorField) == std::string::npos)
    create_directories(folder, error);
  if (error) throw FileError(folder, "the folder cannot be made: " + error.message());
}

TakeOptions take_options(const TakeCall& call) {
  TakeOptions options{
      .refit = call.refit, .actor = call.actor, .up = parse_up_axis(call.up), .live = call.live};
  for (const auto& path : call.subjects) options.subjects.push_back(read_actor(path));
  return options;
}

Take load(const TakeCall& call, Findings& findings) {
  std::optional<Progress> progress;
  TakeOptions options = take_options(call);
  options.progress = [&](double done) {
    if (!progress) progress.emplace("preparing");
    progress->show(done);
  };
  Take take =
      prepare_take(call.take, {options, read_props(call.props), call.clean, call.corrections,
                               [&](const CleanedTake& cleaned, const MarkerTake& markers) {
                                 tell_cleaning(cleaned, markers, findings);
                               }});
  if (const auto range = parse_range(call.range)) {
    const MarkerTake& markers = take.performances.at(0).markers;
    cut(take, frames_of(*range, markers.first_frame, markers.frame_count, call.take));
  }
  for (const Performance& performance : take.performances) {
    spdlog::info("{}: {} markers{}, {} up", performance.actor.name,
                 performance.actor.markers.size(),
                 performance.marker_set.empty() ? "" : " (" + performance.marker_set + ")",
                 to_string(take.up));
  }
  for (const std::string& line : describe_left_out(take)) {
    const auto end =
        line.size() > kLongestLogLine ? line.rfind(", ", kLongestLogLine) : std::string::npos;
    spdlog::info("left out, {}{}", line.substr(0, end),
                 end == std::string::npos ? "" : " and more, which --report lists");
  }
  return take;
}

std::filesystem::path output_for(const TakeCall& call, const Take& take, const Actor& actor) {
  // Nobody's performance is dropped for want of a field in the name.
  return output_named(call, take, actor.name, take.performances.size() > 1);
}

std::filesystem::path output_for(const TakeCall& call, const Take& take, const Prop& prop) {
  return output_named(call, take, prop.name, true);
}

std::vector<std::filesystem::path> plan_actor_outputs(const TakeCall& call, const Take& take) {
  std::vector<std::filesystem::path> outputs;
  for (const Performance& performance : take.performances)
    plan_named_output(call, outputs.emplace_back(output_for(call, take, performance.actor)));
  return outputs;
}

std::vector<std::string> describe_left_out(const Take& take) {
  std::map<std::string, std::vector<std::string>> names;
  for (const LeftOut& point : take.left_out) names[point.reason].push_back(point.name);
  std::vector<std::string> lines;
  lines.reserve(names.size());
  for (const auto& [reason, group] : names)
    lines.push_back(fmt::format("{}: {}", reason, fmt::join(group, ", ")));
  return lines;
}

Json frame_figures(const FrameRange& range, const MarkerTake& take) {
  return {{"first_frame", take.first_frame + static_cast<std::int64_t>(range.begin)},
          {"last_frame", take.first_frame + static_cast<std::int64_t>(range.end) - 1}};
}

Json take_figures(const TakeCall& call, const Take& take) {
  const MarkerTake& markers = take.performances.at(0).markers;
  Json figures{{"take", call.take.string()},    {"rate", markers.rate},
               {"frames", markers.frame_count}, {"first_frame", markers.first_frame},
               {"up_axis", to_string(take.up)}, {"unit_factor", take.unit_factor}};
  if (take.named_share) figures["named_share"] = *take.named_share;
  return figures;
}

Json left_out_figures(const Take& take) {
  Json points = Json::array();
  for (const LeftOut& point : take.left_out)
    points.push_back({{"name", point.name}, {"reason", point.reason}});
  return points;
}

Json actor_figures(const Performance& performance) {
  Json figures{
      {"name", performance.actor.name},
      {"marker_set", performance.marker_set.empty() ? Json() : Json(performance.marker_set)},
      {"fit_s", performance.fit_seconds}};
  if (!performance.names_source.empty()) figures["names"] = performance.names_source;
  return figures;
}

}  // namespace sinew::cli
