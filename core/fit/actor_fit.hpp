#pragma once

#include <vector>

#include "core/fit/shape_prior.hpp"

namespace sinew::inline core {

// An actor on its way to being fitted to some sample frames.
struct ActorFit {
  Actor actor;
  // One per marker.
  std::vector<MarkerPlace> places;
  // One per sample frame; empty until the first are found.
  std::vector<Pose> poses;
  double mean_residual_m = 0;
};

// A fit of some of a take's columns.
struct PartialFit {
  ActorFit fit;
  // One for each of the actor's markers.
  std::vector<std::size_t> columns;
  // It was found without names, and lies poorly in the markers or as well in another way.
  bool doubtful = false;
};

// Frames to fit on: evenly spaced among those that show most markers, and some for each rare one.
std::vector<std::size_t> sample_frames(const MarkerTake& take, std::size_t wanted);

// Leaves out those that are seldom seen. They may be strays, and can be attached later if not.
std::vector<std::size_t> steady_columns(const MarkerTake& samples);

// A body of about the right size that wears these markers, whose offsets are places on
// the template `skeleton`. `samples` has one column for each. `exact`, if given, is false for those
// that may be anywhere on their bone.
ActorFit guess_actor(const Skeleton& skeleton, const std::vector<WornMarker>& expected,
                     const MarkerTake& samples, const std::vector<bool>& exact = {});

// Finds each frame's pose afresh, and keeps the old one where that is as good.
void find_poses(ActorFit& fit, const MarkerTake& samples);

// Fits bone lengths, joint centres, marker offsets and the poses together, by Gauss-Newton steps
// with each frame's pose eliminated. It ends early once the shape is at rest. The shares of any
// skin links are fitted too. Returns the lower triangle of the inverse of the shape's covariance,
// by ShapeIndex.
Eigen::MatrixXd refine_actor(ActorFit& fit, const MarkerTake& samples, int most_steps);

// Sets the links' levers and the shifts so that each marker is at its offset in the rest pose, and
// is blended between its bones from there.
void bind_skin(Actor& actor);

}  // namespace sinew::inline core
