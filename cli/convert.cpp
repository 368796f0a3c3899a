#include <spdlog/spdlog.h>

#include "cli/commands.hpp"
#include "cli/describe_file.hpp"
#include "cli/progress.hpp"
#include "formats/bvh.hpp"
#include "formats/calibration/foreign_rigs.hpp"
#include "formats/file.hpp"
#include "formats/take/take_contents.hpp"

namespace sinew::cli {
namespace {

struct ConvertCall {
  std::filesystem::path input;
  std::filesystem::path output;
  std::filesystem::path report;
  std::string rig_unit = "m";
  std::string actor;
};

std::vector<std::string> not_carried(const MarkerFile& file, const std::filesystem::path& output) {
  std::vector<std::string> lost;
  if (file.analog_channels > 0)
    lost.push_back(fmt::format("{} analog channels", file.analog_channels));
  if (file.events > 0) lost.push_back(fmt::format("{} events", file.events));
  if (!file.model_outputs.empty() && extension_of(output) == ".trc") {
    lost.push_back(
        fmt::format("the marking of {} points as model outputs", file.model_outputs.size()));
  }
  return lost;
}

Json convert_markers(const ConvertCall& call, Progress& progress) {
  if (!is_marker_file(call.output)) {
    throw FileError(call.input,
                    "it holds markers and no skeleton; `sinew solve` makes a BVH of them");
  }
  const MarkerFile file = read_marker_file(call.input);
  progress.show(0.5);
  write_marker_file(call.output, file);
  Json figures = describe(file);
  const std::vector<std::string> lost = not_carried(file, call.output);
  figures["not_carried"] = lost;
  if (!lost.empty()) {
    spdlog::warn("{}: not carried over: {}", call.input.string(), fmt::join(lost, ", "));
  }
  if (!file.unit_stated) {
    spdlog::warn("{}: it names no unit, and is written as millimetres", call.input.string());
  }
  return figures;
}

Json convert_motion(const ConvertCall& call, Progress& progress) {
  const Motion motion =
      is_take_file(call.input) ? read_take_motion(call.input, call.actor) : read_bvh(call.input);
  progress.show(0.5);
  if (is_marker_file(call.output)) {
    write_marker_file(call.output, {.take = joint_paths(motion)});
  } else {
    write_bvh(call.output, motion);
  }
  Json figures = describe(motion);
  figures["not_carried"] = is_marker_file(call.output) ? Json{"joint rotations"} : Json::array();
  return figures;
}

Json convert_rig(const ConvertCall& call) {
  if (extension_of(call.output) != ".toml") {
    throw FileError(call.output, "a calibration is written as .toml");
  }
  const std::map<std::string, double> metres{{"m", 1}, {"cm", 0.01}, {"mm", 0.001}};
  const Rig rig = read_rig_in_unit(call.input, RigNeeds::kSizes, metres.at(call.rig_unit));
  write_rig(call.output, rig);
  return describe(rig, rig_format_of(call.input));
}

}  // namespace

void add_convert(CLI::App& app) {
  const auto call = std::make_shared<ConvertCall>();
  CLI::App& command =
      *app.add_subcommand("convert", "Change a file's format, keeping every point, name and axis");
  command.add_option("input", call->input, "A .c3d, .trc or .bvh file, or a calibration")
      ->required();
  command.add_option("output", call->output, "The file to write; its extension picks the format")
      ->required();
  command.add_option("--rig-unit", call->rig_unit, "The unit of a TOML or OpenCV calibration")
      ->check(CLI::IsMember({"m", "cm", "mm"}))
      ->capture_default_str();
  command.add_option("--actor", call->actor, "Whose live poses to write, of a recorded take")
      ->type_name("NAME");
  add_report_option(command, call->report);
  command.callback([call] {
    std::error_code missing;
    if (std::filesystem::equivalent(call->input, call->output, missing)) {
      throw FileError(call->output, "it is the input too; write to another name");
    }
    const bool is_take = is_take_file(call->input);
    if (is_rig_file(call->input) || (is_take && is_rig_file(call->output))) {
      write_report(call->report, call->input.filename().string(), convert_rig(*call));
      return;
    }
    require_known_format(call->input);
    require_known_format(call->output);
    Progress progress("Converting");
    write_report(call->report, call->input.filename().string(),
                 is_marker_file(call->input) && !(is_take && extension_of(call->output) == ".bvh")
                     ? convert_markers(*call, progress)
                     : convert_motion(*call, progress));
  });
}

}  // namespace sinew::cli
