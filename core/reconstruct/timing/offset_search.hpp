#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/reconstruct/bumps/camera_watch.hpp"
#include "core/reconstruct/point_finder.hpp"
#include "core/reconstruct/timing/clock_filter.hpp"
#include "core/reconstruct/timing/offset_vote.hpp"

namespace sinew::inline core {

// Checks by votes that the cameras are in step, and moves those that are too far out for the
// Timekeeper to follow. Each camera starts as a group of its own, and a vote between two joins
// their groups. One vote runs at a time, with a bounded amount of work in each frame.
class OffsetSearch {
 public:
  OffsetSearch(std::size_t cameras, double rate, std::ptrdiff_t work);

  // The images must be linked while it is not.
  bool is_done() const;
  // It has once been shown to be in step with most others.
  bool was_in_step(std::size_t camera) const { return was_in_step_[camera] != 0; }
  // Checks this camera again.
  void suspect(std::size_t camera);

  std::optional<ClockShift> search(std::span<const ImageTracks> tracks, std::span<const View> views,
                                   const CameraWatch& watch, const ClockFilter& clocks);

  // Of each frame. Cameras that agree on fast points are in step.
  void learn(std::span<FoundPoint* const> points, const CameraWatch& watch, double tolerance_px);

 private:
  void merge(std::size_t kept, std::size_t moved);
  bool choose_pair(std::span<const ImageTracks> tracks, std::span<const View> views);
  ClockShift join(double frames, const CameraWatch& watch);

  double rate_;
  std::ptrdiff_t work_;
  // Each camera's group.
  std::vector<std::size_t> groups_;
  std::size_t group_names_;
  std::vector<char> was_in_step_;
  // How many votes each camera has lost, which moves it on to a farther partner.
  std::vector<std::size_t> failures_;
  // The fast points that two cameras have shared, since the last suspicion.
  Eigen::MatrixXi shared_;
  std::size_t first_ = 0;
  std::size_t second_ = 0;
  std::optional<OffsetVote> vote_;
  bool is_short_ = false;
  bool checks_again_ = false;
  double rest_frames_;
};

}  // namespace sinew::inline core
