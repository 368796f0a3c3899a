#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/body/markers.hpp"
#include "core/camera/camera.hpp"
#include "core/camera/centroids.hpp"
#include "core/reconstruct/bumps/bump_guard.hpp"
#include "core/reconstruct/options.hpp"
#include "core/reconstruct/stored_footage.hpp"
#include "core/reconstruct/timing/timetable.hpp"
#include "core/text/notice.hpp"

namespace sinew::inline core {

struct TakePoints {
  struct CameraFigures {
    // When its first and last images were exposed, in the take's time, and by what share its period
    // is longer than the first camera's.
    double start_s = 0;
    double end_s = 0;
    double drift = 0;
    std::size_t blobs = 0;
    std::size_t streaks = 0;
    // Blobs at the take's instants; those that are no fixed reflections; and those in points.
    std::size_t observations = 0;
    std::size_t moving_blobs = 0;
    std::size_t blobs_used = 0;
    // The mean reprojection error.
    double error_px = 0;
    std::size_t frames_left_out = 0;
    // When it lost count of its images.
    std::vector<double> slips_s;
    // As in FoundStarts; 0 if its start was not looked for.
    double rivalry = 0;
  };

  // In the rig's frame, a trajectory to a column, with empty names. The frames are the first
  // camera's, and go on past its end while two others do, up to the longest camera's length.
  MarkerTake take;
  // With each camera in its last pose, and with what the take has shown of it.
  Rig rig;
  // In the order of time.
  std::vector<CameraMove> moves;
  bool free_running = false;
  bool found_readout = false;
  bool refined_lenses = false;
  // The median reprojection error.
  double error_px = 0;
  // In the rig's order.
  std::vector<CameraFigures> cameras;
  // Each with its time.
  std::vector<std::pair<double, Notice>> notices;
  std::size_t passes = 0;
};

// Goes through the take until the cameras' times and poses stand, so that what is learned late also
// serves the first frames. Cameras may be out of step by seconds, have any rates and rolling
// shutters, and lenses that are a little off. Throws std::invalid_argument if the stamps make no
// take.
TakePoints reconstruct_take(const Rig& rig, const StoredFootage& footage,
                            const ReconstructOptions& options,
                            const std::function<void(double share_done)>& progress = {});

}  // namespace sinew::inline core
