#pragma once

#include <array>
#include <span>

#include "calibration/target.hpp"
#include "core/camera/camera.hpp"
#include "core/camera/centroids.hpp"

namespace sinew::calibration {

inline constexpr double kStrokeS = 0.4;

// One marker's image as it moves for kStrokeS.
struct Stroke {
  std::size_t tracklet = 0;
  // Evenly spaced in time, in ideal coordinates.
  std::array<Vec3, 5> rays;
  // Among those of its instant, from 0 for the highest to 1 for the lowest.
  double level = 0;
};

// One camera's blobs, followed from image to image for as long as that is sure.
class Tracklets {
 public:
  Tracklets(std::span<const Exposure> exposures, Lens lens);

  // Those that move, from this time on.
  std::vector<Stroke> strokes_at(double time_s) const;
  // The images of such a stroke, stamped as if it began at `to_s`.
  void add_views(std::size_t tracklet, double time_s, double to_s, TargetTrack& track) const;
  // How fast the blobs rise and fall, which all upright cameras see alike; 0 outside the recording.
  double liveliness_at(double time_s) const;

  double period_s() const { return period_s_; }
  // Both 0 without images.
  double first_s() const { return times_s_.empty() ? 0 : times_s_.front(); }
  double last_s() const { return times_s_.empty() ? 0 : times_s_.back(); }

 private:
  struct Tracklet {
    std::size_t first = 0;
    std::vector<Vec2> pixels;
  };

  void follow(std::span<const Centroid> blobs);
  // The last one that is not later; there must be one.
  std::size_t image_at(double time_s) const;

  Lens lens_;
  double period_s_;
  std::vector<double> times_s_;
  std::vector<Tracklet> tracklets_;
  // By image.
  std::vector<std::vector<std::size_t>> present_;
  std::vector<double> liveliness_;
};

}  // namespace sinew::calibration
