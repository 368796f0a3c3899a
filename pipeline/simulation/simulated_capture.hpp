#pragma once

#include <vector>

#include "core/body/actor.hpp"
#include "core/body/motion.hpp"
#include "core/math/statistics.hpp"
#include "sim/volume.hpp"
#include "vision/frame_source.hpp"

namespace sinew::pipeline {

// A synthetic capture whose truth is known. The stages may have `rig`, `fitted` and the images.
struct SimulatedCapture {
  Rig rig;
  // Fitted to a noisy take of another routine by the same performer, as by `sinew subject`.
  Actor fitted;

  Actor performer;
  Motion motion;
  std::vector<sim::VolumeScene> scenes;

  // They render as they are asked, for ever. This object must outlive them.
  vision::FrameSources cameras() const;
};

SimulatedCapture rehearse(double rate, std::uint64_t seed);

// How near a live result is to a simulated capture's truth. The capture must outlive it.
class TruthScore {
 public:
  // Poses are `delay_s` behind their frames.
  TruthScore(const SimulatedCapture& capture, double delay_s);

  // Markers and pose are those of the fitted actor. There is no pose unless it is tracked.
  void add(std::int64_t index, std::span<const Sample> markers, std::span<const Vec3> strays,
           const std::optional<Pose>& pose);

  // Each is a mean over frames or over points. Of a share, that is a mean of noughts and ones.
  struct Means {
    Spread tracked_share;
    // Of the performer's markers, hidden ones too.
    Spread found_share;
    Spread point_error_m;
    // Of all points, those that are at no marker.
    Spread ghost_share;
    // Of named points.
    Spread wrong_label_share;
    Spread joint_error_m;
  };
  const Means& means() const { return means_; }

 private:
  void add_joints(double frame, const Pose& pose);

  const SimulatedCapture* capture_;
  double delay_frames_;
  // For each of the fitted actor's markers, the performer's.
  std::vector<std::optional<std::size_t>> true_marker_;
  Means means_;
};

}  // namespace sinew::pipeline
