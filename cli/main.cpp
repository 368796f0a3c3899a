#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <exception>
#include <iostream>

#include "cli/calibrate.hpp"
#include "cli/camera_commands.hpp"
#include "cli/commands.hpp"

namespace sinew::cli {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongCall = 2;

void add_commands(CLI::App& app) {
  app.require_subcommand(1);

  // Files
  add_info(app);
  add_convert(app);
  add_label(app);
  add_clean(app);

  // Solving
  add_prop(app);
  add_subject(app);
  add_solve(app);
  add_retarget(app);
  add_batch(app);
  add_edit(app);
  add_dynamics(app);

  // Cameras
  add_cameras(app);
  add_camera(app);
  add_mask(app);
  add_centroids(app);
  add_simulate(app);
  add_calibrate(app);
  add_reconstruct(app);
  add_demo(app);

  // Streaming
  add_serve(app);
  add_watch(app);
  add_control(app);
  add_takes(app);
  add_share(app);
  add_token(app);
  add_gateway(app);
}

int run(int argc, char** argv) {
  spdlog::set_default_logger(spdlog::stderr_color_mt("sinew"));
  spdlog::set_pattern("sinew: %^%l%$: %v");
  CLI::App app("Optical motion capture: from cameras or marker files to a moving character.",
               "sinew");
  app.set_version_flag("--version", "sinew " SINEW_VERSION);
  add_commands(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    spdlog::error("{} (see --help)", error.what());
    return kWrongCall;
  }
  return 0;
}

}  // namespace
}  // namespace sinew::cli

int main(int argc, char** argv) {
  try {
    return sinew::cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    std::cerr << "sinew: error: there is not enough memory for this\n";
    return sinew::cli::kFailed;
  } catch (const std::exception& error) {
    std::cerr << "sinew: error: " << error.what() << '\n';
    return sinew::cli::kFailed;
  }
}
