#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/body/motion.hpp"
#include "core/time/frame_range.hpp"

namespace sinew::inline core {

// Uniform cubic B-splines for the root's path and for each joint's unit quaternion, over some
// frames of a take.
struct PoseSpline {
  // The four control points that bear on a frame.
  struct Basis {
    std::size_t first = 0;
    std::array<double, 4> shares{};
  };

  // One that passes near the first `joints` joints of these frames.
  static PoseSpline through(std::span<const PoseFrame> frames, FrameRange range,
                            double frames_per_knot, std::size_t joints);

  Basis basis_at(std::size_t frame) const;
  // Sets the root's position and as many rotations as it has.
  void evaluate(const Basis& basis, Pose& pose) const;
  // The frame that a control point bears on most. It may lie outside `frames`.
  double frame_of(std::size_t control) const {
    return static_cast<double>(frames.begin) + (static_cast<double>(control) - 1) * frames_per_knot;
  }

  FrameRange frames;
  double frames_per_knot = 1;
  // Neighbours' quaternions have a positive dot product.
  std::vector<Pose> controls;
};

}  // namespace sinew::inline core
