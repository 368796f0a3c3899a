#pragma once

#include <span>
#include <vector>

#include "core/reconstruct/timing/lateness.hpp"

namespace sinew::inline core {

// News of a camera's offset, in frames.
struct ClockShift {
  std::size_t camera = 0;
  // The camera that it was measured against.
  std::size_t partner = 0;
  // What its offset lacks, and the standard deviation of that.
  double frames = 0;
  double sigma = 0;
  // If it is beyond what was believed possible: the cameras that it holds for, this one too.
  std::vector<std::size_t> cameras;
  // They lost count of their images. If not, their offsets were never known.
  bool slipped = false;
};

// Learns when each camera exposes. Times are in frames, and a camera's offset takes its own count
// to the common time. That is the first camera's, up to whole frames.
//
// The cameras are taken to share a shutter until the points show that they do not. From then on one
// Kalman filter follows all offsets and drifts: apart, they would be slow to find the errors that
// cameras in a ring can hide by moving the points.
class ClockFilter {
 public:
  explicit ClockFilter(std::size_t cameras);

  bool is_free_running() const { return free_running_; }
  // `sigma` is the standard deviation of the offsets.
  void start_free_running(double sigma);

  double offset(std::size_t camera) const { return state_[camera]; }
  // Against the camera that it is best known against.
  double variance(std::size_t camera) const { return clocks_[camera].variance; }
  // The standard deviation of one image's time; 0 only while the cameras share a shutter.
  double sigma(std::size_t camera) const;

  void advance(double frames);
  void learn(std::span<FoundPoint* const> points, double noise_px, double rate);
  void shift(const ClockShift& shift);

 private:
  struct Clock {
    double variance = 0;
    // Of the lateness that the last frames showed.
    double mean = 0;
    double mean_square = 0;
    double mean_whole = 0;
    // The part of the mean square that chance does not explain.
    double unsteadiness = 0;
    // Of the last second, while the cameras seem to share a shutter.
    LatenessEvidence::Sums leaning;
  };

  void look_for_offsets(double rate);
  void allow_for_surprise(std::size_t camera, double noise_px);
  void narrow(double spread);
  void update();
  void keep_to_first_camera();

  Eigen::Index count_;
  bool free_running_ = false;
  double first_offset_ = 0;
  std::vector<Clock> clocks_;
  LatenessEvidence evidence_;
  // The offsets, then the drifts in a frame.
  Eigen::VectorXd state_;
  Eigen::MatrixXd covariance_;
  // Since the last update.
  Eigen::MatrixXd normal_;
  Eigen::VectorXd gradient_;
  Eigen::Index frames_gathered_ = 0;
  double frames_passed_ = 0;
  Eigen::VectorXd change_, gain_;
};

}  // namespace sinew::inline core
