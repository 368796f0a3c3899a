#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/reconstruct/bumps/bump_guard.hpp"
#include "core/text/notice.hpp"

namespace sinew::inline core {

// The median reprojection error, and the share of blobs in points, past which a rig is unfit.
inline constexpr double kPoorErrorPx = 1;
inline constexpr double kPoorUsedShare = 0.4;

Notice disagreement_notice();
Notice poor_calibration_notice(double error_px);
// As in "turned by 2.0 degrees and shifted by 10 mm".
std::string describe(const CameraMove& move);

// Is raised once a fault has lasted, and lowered once it has been gone for as long.
struct Alarm {
  bool raised = false;
  // How long it has been on the point of changing.
  double frames = 0;

  // True if it changes. A frame that is neither bad nor good tells nothing.
  bool follow(bool is_bad, bool is_good, double patience);
};

// Puts the state of the cameras into words, once when a fault begins and once when it is over.
class RigNotices {
 public:
  RigNotices(const Rig& rig, double rate);

  // Those since the last clear().
  std::span<const Notice> notices() const { return notices_; }
  void clear() { notices_.clear(); }

  void watch_rig(const CameraWatch& watch, std::optional<double> noise_px,
                 std::size_t cameras_with_images);
  void watch_camera(std::size_t camera, bool left_out, double frames_out);
  void moved(const CameraMove& move);
  void slipped(std::size_t camera, double frames);

  // The cameras have disagreed, or their errors been large, for a while.
  bool is_rig_unfit() const { return disagreement_.raised || poor_calibration_.raised; }

 private:
  void give(const Alarm& alarm, Notice notice, const char* when_over);
  void begin_bump(std::size_t camera, const char* advice);
  void end_bump(std::size_t camera, const std::string& how);

  std::vector<std::string> names_;
  double rate_;
  Alarm disagreement_, poor_calibration_, too_few_;
  std::vector<char> bumped_;
  // Fading sums.
  double observations_ = 0;
  double glimpses_used_ = 0;
  std::vector<Notice> notices_;
};

}  // namespace sinew::inline core
