#pragma once

#include <CLI/CLI.hpp>

namespace sinew::cli {

// Adds `calibrate` with its steps, in the manner of commands.hpp.
void add_calibrate(CLI::App& app);

}  // namespace sinew::cli
