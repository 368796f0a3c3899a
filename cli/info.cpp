#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/describe_file.hpp"
#include "cli/progress.hpp"
#include "formats/bvh.hpp"
#include "formats/text/words.hpp"

namespace sinew::cli {
namespace {

struct InfoCall {
  std::filesystem::path input;
  std::filesystem::path report;
  bool json = false;
};

Json describe_path(const std::filesystem::path& path) {
  require_known_format(path);
  const Progress progress("Reading");
  return is_marker_file(path) ? describe(read_marker_file(path)) : describe(read_bvh(path));
}

void print_fact(std::string_view title, const std::string& value) {
  fmt::print("{:<17}{}\n", title, value);
}

void print_names(std::string_view title, const Json& names) {
  constexpr std::size_t kWidth = 80;
  if (names.empty()) return;
  print_fact(title, std::to_string(names.size()));
  std::string line;
  for (const Json& entry : names) {
    const std::string name = on_one_line(entry.get<std::string>());
    if (!line.empty() && line.size() + name.size() + 2 > kWidth) {
      fmt::print("{}\n", std::exchange(line, ""));
    }
    line += "  " + name;
  }
  fmt::print("{}\n", line);
}

void print_description(const Json& facts) {
  print_fact("format", facts["format"]);
  print_fact("rate", fmt::format("{:g} Hz", facts["rate"].get<double>()));
  print_fact("frames", fmt::format("{} ({:.2f} s)", facts["frames"].get<std::size_t>(),
                                   facts["duration_s"].get<double>()));
  if (facts.contains("joints")) {
    print_names("joints", facts["joints"]);
    return;
  }
  print_fact("first frame", facts["first_frame"].dump());
  print_fact("unit", facts["unit"].get<std::string>() +
                         (facts["unit_stated"].get<bool>() ? "" : " (assumed)"));
  print_fact("missing", fmt::format("{:.1f}%", 100 * facts["missing_share"].get<double>()));
  print_fact("analog channels", facts["analog_channels"].dump());
  print_fact("events", facts["event_count"].dump());
  print_names("markers", facts["markers"]);
  print_names("model outputs", facts["model_outputs"]);
}

}  // namespace

void add_info(CLI::App& app) {
  const auto call = std::make_shared<InfoCall>();
  CLI::App& command = *app.add_subcommand("info", "Show what a C3D, TRC or BVH file holds");
  command.add_option("file", call->input, "A .c3d, .trc or .bvh file")->required();
  command.add_flag("--json", call->json, "Print one JSON object");
  add_report_option(command, call->report);
  command.callback([call] {
    const Json facts = describe_path(call->input);
    write_report(call->report, call->input.filename().string(), facts);
    if (call->json) {
      fmt::print("{}", json_text(facts));
    } else {
      print_description(facts);
    }
  });
}

}  // namespace sinew::cli
