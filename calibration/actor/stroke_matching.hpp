#pragma once

#include "calibration/actor/strokes.hpp"

namespace sinew::calibration {

// In ideal coordinates: enough for a rolling shutter that is not known yet.
inline constexpr double kStrokeTolerance = 0.003;

// Two cameras' strokes of one instant that are the same marker, by their places in the lists.
struct StrokeMatch {
  std::size_t first = 0;
  std::size_t second = 0;
  // From 1 for a perfect fit to 0 at the tolerance.
  double merit = 0;
};

// Those that fit each other better than any other.
std::vector<StrokeMatch> match_strokes(std::span<const Stroke> first,
                                       std::span<const Stroke> second, const Mat3& essential,
                                       double tolerance);

// How two cameras see the same actor.
struct StrokeLink {
  Mat3 essential = Mat3::Zero();
  // How far the second camera's clock is ahead.
  double offset_s = 0;
  // The matches' merit, as a share of all strokes that could have one.
  double share = 0;
};

// Finds which of two upright cameras' strokes are the same, with nothing known of their poses:
// first roughly, by how they rise and fall, and then by ever closer epipolar fits. `times_s` are by
// the first camera's clock. It tries so many of the likeliest offsets.
StrokeLink link_by_strokes(const Tracklets& first, const Tracklets& second,
                           std::span<const double> times_s, double expected_offset_s,
                           double most_offset_s, std::size_t tries);

// Clearly more than chance gives.
inline bool is_sure(const StrokeLink& link) { return link.share > 0.35; }

}  // namespace sinew::calibration
