#pragma once

#include <CLI/CLI.hpp>
#include <span>

// Each gives a subcommand its options, and a callback that does the work. That reports a failure by
// throwing: CLI::ValidationError or WrongSettings for a wrong call, and any other exception for
// work that could not be done.
namespace sinew::cli {

// In bin/sinew, which starts quickly because it loads no library for video or networks.
void add_info(CLI::App& command);
void add_convert(CLI::App& command);
void add_label(CLI::App& command);
void add_clean(CLI::App& command);
void add_prop(CLI::App& command);
void add_subject(CLI::App& command);
void add_solve(CLI::App& command);
void add_retarget(CLI::App& command);
void add_batch(CLI::App& command);
void add_edit(CLI::App& command);
void add_dynamics(CLI::App& command);

// In libexec/sinew, which that one hands over to.
void add_cameras(CLI::App& command);
void add_camera(CLI::App& command);
void add_mask(CLI::App& command);
void add_centroids(CLI::App& command);
void add_simulate(CLI::App& command);
void add_calibrate(CLI::App& command);
void add_reconstruct(CLI::App& command);
void add_demo(CLI::App& command);
void add_serve(CLI::App& command);
void add_solve_job(CLI::App& command);
void add_watch(CLI::App& command);
void add_control(CLI::App& command);
void add_takes(CLI::App& command);
void add_attach(CLI::App& command);
void add_cut_video(CLI::App& command);
void add_share(CLI::App& command);
void add_token(CLI::App& command);
void add_gateway(CLI::App& command);

struct Command {
  std::string_view name;
  void (*add)(CLI::App&);
};

// The main function of both programs. `own` are the commands that this one has, and `other` is the
// program that has the rest, below the installation's prefix.
int run_program(int argc, char** argv, std::span<const Command> own, const char* other);

}  // namespace sinew::cli
