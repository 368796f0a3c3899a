#pragma once

#include <CLI/CLI.hpp>
#include <functional>

namespace sinew::cli {

using Rivals = std::vector<std::vector<std::string>>;

// Adds --settings. The result, called once the command line is parsed, gives each option that was
// not there its value from the command's own table of that file. If the command line has any of a
// set of `rivals`, the file's values for that whole set are passed over. It throws FileError.
std::function<void()> add_settings_option(CLI::App& command, Rivals rivals = {});

}  // namespace sinew::cli
