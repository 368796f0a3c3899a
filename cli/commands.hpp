#pragma once

#include <CLI/CLI.hpp>

// Each adds one subcommand, whose callback does the work. A callback reports a failure by throwing:
// CLI::ValidationError for a wrong call, and any other exception for work that could not be done.
namespace sinew::cli {

// Files
void add_info(CLI::App& app);
void add_convert(CLI::App& app);
void add_label(CLI::App& app);
void add_clean(CLI::App& app);

// Solving
void add_prop(CLI::App& app);
void add_subject(CLI::App& app);
void add_solve(CLI::App& app);
void add_retarget(CLI::App& app);
void add_batch(CLI::App& app);
void add_edit(CLI::App& app);
void add_dynamics(CLI::App& app);

// Cameras
void add_simulate(CLI::App& app);
void add_reconstruct(CLI::App& app);
void add_demo(CLI::App& app);

// Streaming
void add_serve(CLI::App& app);
void add_watch(CLI::App& app);
void add_control(CLI::App& app);
void add_gateway(CLI::App& app);
void add_share(CLI::App& app);
void add_token(CLI::App& app);
void add_takes(CLI::App& app);

}  // namespace sinew::cli
