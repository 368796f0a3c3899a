#pragma once

#include "cli/cameras/calibrate_call.hpp"

namespace sinew::cli {

// The options as they were typed. Lengths are in millimetres.
struct CalibrateWords {
  CalibrateCall call;
  std::string wand, chessboard, charuco, square, distance, height, arms, short_arm, marker_height,
      up;
  std::string dictionary = "4x4_1000";
  std::string refine_lenses = "auto";
  bool walk = false;
};

// Each throws CLI::ValidationError for what cannot be meant.
calibration::Target typed_wand(const std::string& text);
calibration::Board typed_board(const CalibrateWords& words, bool needs_square);
// With the wand or the board, if there is one.
CalibrateCall typed_poses(const CalibrateWords& words);
CalibrateCall typed_point(const CalibrateWords& words);
CalibrateCall typed_actor(const CalibrateWords& words);
CalibrateCall typed_floor(const CalibrateWords& words);

}  // namespace sinew::cli
