#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <optional>

#include "core/math/up_axis.hpp"

// Options that commands of both programs have.
namespace sinew::cli {

// Checks of an option's text, which give what is wrong with it. CLI::Range lets NaN through.
std::string check_axis(const std::string& axis);
std::function<std::string(const std::string&)> number_within(double least, double most);

// Each may be given several times, with one value each time.
CLI::Option* add_repeated_option(CLI::App& command, const char* name,
                                 std::vector<std::string>& words, const char* type,
                                 const std::string& help);
CLI::Option* add_repeated_option(CLI::App& command, const char* name,
                                 std::vector<std::filesystem::path>& paths, const char* type,
                                 const std::string& help);

CLI::Option* add_up_option(CLI::App& command, std::optional<UpAxis>& up);
void add_prop_option(CLI::App& command, std::vector<std::filesystem::path>& props);
CLI::Option* add_effects_option(CLI::App& command, std::filesystem::path& effects);
// It takes a .json or .html path.
void add_report_option(CLI::App& command, std::filesystem::path& path);

}  // namespace sinew::cli
