#include "cli/commands.hpp"

int main(int argc, char** argv) {
  using namespace sinew::cli;
  constexpr auto kCommands = std::to_array<Command>({{"cameras", add_cameras},
                                                     {"camera", add_camera},
                                                     {"mask", add_mask},
                                                     {"centroids", add_centroids},
                                                     {"simulate", add_simulate},
                                                     {"calibrate", add_calibrate},
                                                     {"reconstruct", add_reconstruct},
                                                     {"demo", add_demo},
                                                     {"serve", add_serve},
                                                     {"solve-job", add_solve_job},
                                                     {"watch", add_watch},
                                                     {"control", add_control},
                                                     {"takes", add_takes},
                                                     {"attach", add_attach},
                                                     {"cut-video", add_cut_video},
                                                     {"share", add_share},
                                                     {"token", add_token},
                                                     {"gateway", add_gateway}});
  return run_program(argc, argv, kCommands, "bin/sinew");
}
