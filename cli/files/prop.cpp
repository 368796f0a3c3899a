#include <spdlog/spdlog.h>

#include "cli/commands.hpp"
#include "cli/options.hpp"
#include "core/fit/point_names.hpp"
#include "core/props/prop_take.hpp"
#include "core/text/letters.hpp"
#include "formats/file.hpp"
#include "formats/marker_file.hpp"
#include "formats/output/run_files.hpp"
#include "formats/prop_file.hpp"
#include "report/report.hpp"

namespace sinew::cli {
namespace {

struct PropCall {
  std::filesystem::path take;
  std::filesystem::path output;
  std::filesystem::path report;
  std::vector<std::string> markers;
  std::string name;
  std::optional<UpAxis> up;
};

// The columns that --markers names, or else those whose prefix is the prop's name.
std::vector<std::size_t> prop_columns(const PropCall& call, const MarkerTake& take) {
  const auto columns_where = [&](const auto& holds) {
    std::vector<std::size_t> columns;
    for (std::size_t c = 0; c < take.names.size(); ++c) {
      if (holds(lower_case(take.names[c]))) columns.push_back(c);
    }
    return columns;
  };
  if (call.markers.empty()) {
    return columns_where(
        [&](const std::string& name) { return name.starts_with(lower_case(call.name) + ":"); });
  }
  std::vector<std::size_t> chosen;
  for (const std::string& marker : call.markers) {
    const std::string wanted = lower_case(marker);
    const auto columns = columns_where(
        [&](const std::string& name) { return name == wanted || without_subject(name) == wanted; });
    if (columns.size() != 1) {
      throw std::runtime_error(fmt::format("{} points are named {}; `sinew info` lists the names",
                                           columns.size(), marker));
    }
    if (std::ranges::count(chosen, columns[0]) == 0) chosen.push_back(columns[0]);
  }
  return chosen;
}

DefinedProp prop_in(const PropCall& call, MarkerTake take) {
  if (call.up) transform(take, world_from_file(*call.up).toRotationMatrix());
  const std::vector<std::size_t> columns = prop_columns(call, take);
  if (!columns.empty()) {
    MarkerTake markers = select_markers(take, columns);
    for (std::size_t m = 0; m < columns.size(); ++m) {
      const std::string name(without_subject(markers.names[m]));
      const bool serves =
          !name.empty() && name[0] != '*' &&
          std::ranges::count(markers.names, name) <= (name == markers.names[m] ? 1 : 0);
      markers.names[m] = serves ? name : "M" + std::to_string(m + 1);
    }
    return define_prop(call.name, markers);
  }
  try {
    return discover_prop(call.name, take);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(std::string(error.what()) +
                             "; if the take shows more than the prop, name its --markers");
  }
}

void save_prop(PropCall call) {
  formats::plan_output(call.output);
  formats::plan_output(call.report);
  if (call.name.empty()) call.name = call.output.stem().string();
  formats::MarkerFile file = formats::read_marker_file(call.take);
  DefinedProp defined;
  try {
    defined = prop_in(call, std::move(file.take));
  } catch (const std::runtime_error& error) {
    throw formats::FileError(call.take, error.what());
  }
  spdlog::info("{}: {} markers, rigid to {:.2f} mm", call.name, defined.prop.offsets.size(),
               1000 * defined.mean_error_m);
  if (defined.symmetric) {
    spdlog::warn(
        "{} looks the same turned another way, and may come back from being hidden "
        "turned so; move one marker by 2 cm",
        call.name);
  }
  formats::write_prop(call.output, defined.prop);
  report::write_report(call.report, "Prop of " + call.take.filename().string(),
                       {{"take", call.take.string()},
                        {"output", call.output.string()},
                        {"name", call.name},
                        {"markers", defined.prop.marker_names},
                        {"mean_residual_mm", 1000 * defined.mean_error_m},
                        {"symmetric", defined.symmetric}});
  fmt::print("{}\n", call.output.string());
}

}  // namespace

void add_prop(CLI::App& command) {
  const auto call = std::make_shared<PropCall>();
  command.add_option("take", call->take, "A take that shows the prop")->required();
  command.add_option("-o,--output", call->output, "The .toml file to write")
      ->required()
      ->check([](const std::string& name) {
        return formats::extension_of(name) == ".toml" ? "" : "the output is a .toml file";
      });
  command
      .add_option("--markers", call->markers,
                  "Its markers; else those with the prop's name as prefix, or else all points")
      ->type_name("A,B,C")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--name", call->name, "The prop's name; else that of the output")
      ->type_name("NAME");
  add_up_option(command, call->up)
      ->description("The take's up axis, such as Z, which becomes the prop's Y");
  add_report_option(command, call->report);
  command.callback([call] { save_prop(*call); });
}

}  // namespace sinew::cli
