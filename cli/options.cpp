#include "cli/options.hpp"

#include <fmt/core.h>

#include "formats/file.hpp"

namespace sinew::cli {

std::string check_axis(const std::string& axis) {
  return parse_up_axis(axis) ? "" : "an axis is X, Y or Z, with a sign if need be";
}

std::function<std::string(const std::string&)> number_within(double least, double most) {
  return [=](const std::string& text) {
    const double value = std::strtod(text.c_str(), nullptr);
    return value >= least && value <= most ? "" : fmt::format("it is from {} to {}", least, most);
  };
}

CLI::Option* add_repeated_option(CLI::App& command, const char* name,
                                 std::vector<std::string>& words, const char* type,
                                 const std::string& help) {
  return command.add_option(name, words, help)->type_name(type)->allow_extra_args(false);
}

CLI::Option* add_repeated_option(CLI::App& command, const char* name,
                                 std::vector<std::filesystem::path>& paths, const char* type,
                                 const std::string& help) {
  return command.add_option(name, paths, help)->type_name(type)->allow_extra_args(false);
}

CLI::Option* add_up_option(CLI::App& command, std::optional<UpAxis>& up) {
  return command
      .add_option_function<std::string>(
          "--up", [&up](const std::string& axis) { up = parse_up_axis(axis); },
          "The take's up axis, such as Z or -Y; found if not given")
      ->type_name("AXIS")
      ->check(check_axis);
}

void add_prop_option(CLI::App& command, std::vector<std::filesystem::path>& props) {
  add_repeated_option(command, "--prop", props, "PROP.toml",
                      "A rigid prop from `sinew prop`; repeat for several");
}

CLI::Option* add_effects_option(CLI::App& command, std::filesystem::path& effects) {
  return command.add_option("--effects", effects, "More chains of bones to swing, and wind")
      ->type_name("FILE.toml");
}

void add_report_option(CLI::App& command, std::filesystem::path& path) {
  command.add_option("--report", path, "Write a report, as .json or as one .html page")
      ->type_name("FILE")
      ->check([](const std::string& name) {
        const std::string extension = formats::extension_of(name);
        return extension == ".json" || extension == ".html" ? "" : "a report is .json or .html";
      });
}

}  // namespace sinew::cli
