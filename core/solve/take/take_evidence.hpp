#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/body/markers.hpp"
#include "core/body/motion.hpp"
#include "core/solve/marker_watch.hpp"
#include "core/solve/take/ray_matcher.hpp"
#include "core/time/frame_range.hpp"

namespace sinew::inline core {

// A segment that stays in one place for some frames.
struct HeldSegment {
  JointIndex bone = 0;
  FrameRange frames;
  Rigid3 place;
  // Against a marker's 1.
  double weight = 0;
};

// What a whole-take solve is fitted to. It refers to the take's markers, and copies none.
struct TakeEvidence {
  const MarkerTake& markers;
  // A marker does not pull while it has one.
  std::span<const MarkerFault> faults;
  // In the order of their frames.
  std::vector<RayMatch> rays;
  std::vector<HeldSegment> holds;
  // The height that no hidden segment goes below.
  std::optional<double> floor;
};

// The feet while they rest, and each hidden hand or foot that is back where it was.
std::vector<HeldSegment> find_held_segments(const Motion& motion, bool with_feet);

// The evidence of some frames, laid out by frame and marker.
class WindowEvidence {
 public:
  // For the take's first `markers` markers. Frames that the motion has not `tracked` have none.
  WindowEvidence(const TakeEvidence& evidence, const Motion& motion, FrameRange frames,
                 std::size_t markers);

  std::span<const Sample> markers(std::size_t frame) const { return row(samples_, frame); }
  // It falls toward a long gap, so that the pose lets go of a marker gently.
  std::span<const double> trust(std::size_t frame) const { return row(trust_, frame); }
  // As in WornMarkerTerm.
  std::span<const Vec3> rays(std::size_t frame) const {
    return rays_.empty() ? std::span<const Vec3>() : row(rays_, frame);
  }
  std::span<const HeldSegment> holds() const { return holds_; }

 private:
  template <class Value>
  std::span<const Value> row(const std::vector<Value>& values, std::size_t frame) const {
    return std::span(values).subspan(at(frame, 0), count_);
  }
  std::size_t at(std::size_t frame, std::size_t marker) const {
    return (frame - frames_.begin) * count_ + marker;
  }
  void fade_toward_gaps(std::size_t marker, double rate);

  FrameRange frames_;
  std::size_t count_;
  std::vector<Sample> samples_;
  std::vector<double> trust_;
  std::vector<Vec3> rays_;
  std::vector<HeldSegment> holds_;
};

}  // namespace sinew::inline core
