#pragma once

#include <CLI/CLI.hpp>

#include "server/service.hpp"

namespace sinew::cli {

// Timecode, sound, video, the slate and other recorders.
void add_shoot_options(CLI::App& command, server::ServiceOptions& options);
// Throws CLI::ValidationError for what needs an input or a folder of takes, and has none.
void check_shoot_options(const server::ServiceOptions& options, bool has_input);

}  // namespace sinew::cli
