#pragma once

#include <functional>

#include "calibration/figures.hpp"
#include "calibration/verdict.hpp"
#include "core/camera/centroids.hpp"

namespace sinew::calibration {

enum class LensRefinement : std::uint8_t {
  kNever,
  // Only if that measures the held-out samples clearly better.
  kAuto,
  // For lenses that are a guess: their focal lengths may be off by a factor of two.
  kAlways,
};

// Between the centres of two cameras' lenses.
struct KnownDistance {
  std::size_t first = 0;
  std::size_t second = 1;
  double length_m = 1;
};

struct PoseOptions {
  LensRefinement lenses = LensRefinement::kAuto;
  // How far apart the cameras' clocks may be. With 0 their stamps are trusted.
  double most_offset_s = 5;
  // The scale of a single point's volume; other targets bring their own.
  KnownDistance distance;
  std::function<void(double share_done)> progress = [](double) {};
};

struct CameraFigures {
  std::size_t images = 0;
  // Images that show the target.
  std::size_t views = 0;
  Coverage coverage;
  // Against the first camera's, in the middle of the recording.
  CameraClock clock;
  // The standard deviation of its distance to a typical other camera.
  std::optional<double> uncertainty_m;
  // As a share of the focal length given.
  double focal_change = 0;
};

struct PoseResult {
  // All that the given rig holds, with what was found.
  Rig rig;
  Verdict verdict;
  std::vector<CameraFigures> cameras;
  // On samples that had no part in the fit. Absent if the cameras could not be posed at all.
  std::optional<Measures> measures;
  std::size_t fitted_moments = 0;
  bool lenses_refined = false;
  // Where the target was, in the rig's world.
  std::vector<Vec3> sweep;
};

// Poses a rig's cameras from their tracks of a target; the poses that it has play no part. Until a
// floor is set, up is as the cameras are held, and the origin is under the middle of the sweep.
PoseResult calibrate_poses(const Rig& lenses, std::vector<TargetTrack> tracks, const Target& target,
                           const PoseOptions& options = {});

// Measures a target with a rig as it is. Only the cameras' clocks are fitted.
PoseResult check_poses(const Rig& rig, std::vector<TargetTrack> tracks, const Target& target,
                       const PoseOptions& options = {});

// The same by whatever markers rest for a moment, as on a foot. It cannot check the scale.
PoseResult check_markers(const Rig& rig, const Footage& footage);

}  // namespace sinew::calibration
