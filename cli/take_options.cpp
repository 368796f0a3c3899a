#include "cli/take_options.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <map>

#include "cli/progress.hpp"
#include "formats/actor_file.hpp"
#include "formats/file.hpp"
#include "formats/prop_file.hpp"
#include "pipeline/take_props.hpp"

namespace sinew::cli {
namespace {

constexpr std::string_view kActorField = "{actor}";
constexpr std::size_t kLongestLogLine = 160;

// A name from a file must not lead out of the output's folder.
std::string as_file_name(std::string name) {
  std::ranges::replace_if(
      name,
      [](unsigned char letter) {
        return letter < 128 && std::isalnum(letter) == 0 && letter != '-';
      },
      '_');
  return name;
}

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

}  // namespace

void add_up_option(CLI::App& command, std::string& up) {
  command.add_option("--up", up, "The take's up axis, such as Z or -Y; found if not given")
      ->type_name("AXIS")
      ->check([](const std::string& axis) {
        return parse_up_axis(axis) ? "" : "an axis is X, Y or Z, with a sign if need be";
      });
}

void add_prop_option(CLI::App& command, std::vector<std::filesystem::path>& props) {
  command.add_option("--prop", props, "A rigid prop from `sinew prop`; repeat for several")
      ->type_name("PROP.toml")
      ->allow_extra_args(false);
}

void add_take_options(CLI::App& command, TakeCall& call, const std::string& extension) {
  command
      .add_option("take", call.take,
                  "Markers, with or without names, as C3D, TRC, CSV, TSV or a recorded take")
      ->required();
  command
      .add_option("-o,--output", call.output,
                  "The " + extension + " file to write; {actor} in its name gives one per actor")
      ->required()
      ->check([extension](const std::string& name) {
        return extension_of(name) == extension ? "" : "the output is a " + extension + " file";
      });
  command.add_option("--actor", call.actor, "Take only this actor of several")->type_name("NAME");
  add_up_option(command, call.up);
  add_report_option(command, call.report);
}

void check_folder(const std::filesystem::path& output) {
  const auto folder = output.parent_path();
  if (!folder.empty() && folder.string().find(kActorField) == std::string::npos &&
      !is_directory(folder)) {
    throw FileError(output, "cannot be written: there is no such folder");
  }
}

Take load(const TakeCall& call) {
  check_folder(call.output);
  check_folder(call.report);
  std::optional<Progress> progress;
  TakeOptions options{
      .refit = call.refit, .actor = call.actor, .up = parse_up_axis(call.up), .live = call.live};
  options.progress = [&](double done) {
    if (!progress) progress.emplace("labelling");
    progress->show(done);
  };
  for (const auto& path : call.subjects) options.subjects.push_back(read_actor(path));
  Take take =
      load_take_with_props(read_marker_file(call.take), call.take, options, read_props(call.props));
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

std::vector<std::string> describe_left_out(const Take& take) {
  std::map<std::string, std::vector<std::string>> names;
  for (const LeftOut& point : take.left_out) names[point.reason].push_back(point.name);
  std::vector<std::string> lines;
  lines.reserve(names.size());
  for (const auto& [reason, group] : names)
    lines.push_back(fmt::format("{}: {}", reason, fmt::join(group, ", ")));
  return lines;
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
