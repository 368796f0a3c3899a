#pragma once

#include <CLI/CLI.hpp>

// The subcommands that set cameras up and run them, as in commands.hpp.
namespace sinew::cli {

void add_cameras(CLI::App& app);
void add_camera(CLI::App& app);
void add_mask(CLI::App& app);
void add_centroids(CLI::App& app);

}  // namespace sinew::cli
