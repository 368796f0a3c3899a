#pragma once

#include "calibration/boards/board_footage.hpp"
#include "calibration/figures.hpp"
#include "calibration/verdict.hpp"

namespace sinew::calibration {

struct LensResult {
  // Not calibrated if there was too little to go by.
  Lens lens;
  std::size_t images = 0;
  // Those that show the board, and those of them that were used.
  std::size_t views = 0;
  std::size_t fitted_views = 0;
  PixelErrors errors;
  // Of every fourth view, by a lens fitted to the others.
  PixelErrors held_out;
  // The standard deviation of the focal length, as a share of it.
  double focal_uncertainty = 0;
  // The widest angle between two views of the board.
  double tilt_rad = 0;
  Coverage coverage;
};

// Fits one camera's lens, and adds what is wrong with it to the verdict under this name.
LensResult calibrate_lens(const BoardFootage& footage, const Board& board, bool fisheye,
                          const std::string& name, Verdict& verdict);

}  // namespace sinew::calibration
