#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "calibration/boards/board.hpp"
#include "calibration/floor/floor.hpp"
#include "calibration/poses/poses.hpp"
#include "cli/cameras/footage_options.hpp"

// The work of `sinew calibrate`'s steps. Each throws if its result is refused.
namespace sinew::cli {

struct CalibrateCall : FootageCall {
  std::filesystem::path output;
  std::filesystem::path report;
  // Names of cameras.
  std::vector<std::string> left_out;
  std::vector<std::string> only;

  // What is shown to the cameras: a board, or else a wand or a point, or else any markers.
  std::optional<calibration::Board> board;
  std::optional<calibration::Target> target;
  calibration::PoseOptions poses;
  // The cameras that `poses.distance` is between.
  std::array<std::string, 2> distance_cameras;
  std::optional<double> actor_height_m;
  bool fisheye = false;

  calibration::LFrame l_frame;
  // The height of a walker's lowest markers, if the floor is found by a walk.
  std::optional<double> walk_height_m;
  std::optional<UpAxis> up;
};

void calibrate_lenses(const CalibrateCall& call);
void calibrate_cameras(const CalibrateCall& call);
void calibrate_by_actor(const CalibrateCall& call);
void calibrate_floor(const CalibrateCall& call);
void check_calibration(const CalibrateCall& call);
void print_board(const CalibrateCall& call);

}  // namespace sinew::cli
