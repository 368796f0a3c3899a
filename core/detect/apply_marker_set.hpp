#pragma once

#include <optional>
#include <string>

#include "core/detect/recognise.hpp"
#include "core/fit/fit_actor.hpp"

namespace sinew::inline core {

// Someone who was found among points without names.
struct DetectedSubject {
  // A known set's markers have its names, and all others those of their bones, as in "LeftLeg_2".
  Actor actor;
  // None if the set was learned from the motion.
  const SetLayout* layout = nullptr;
  double mean_residual_m = 0;
  // The body lies loosely in the markers.
  bool doubtful = false;

  std::string marker_set() const { return layout != nullptr ? layout->name : ""; }
};

// Names every marker after its bone.
DetectedSubject as_learned(FittedActor fitted);

// Fits an actor to the columns of a recognised set, on these frames of the take. None if no human
// body fits them.
std::optional<DetectedSubject> apply_marker_set(const Recognition& recognition,
                                                const MarkerTake& take,
                                                std::span<const std::size_t> frames);

// The whole set in its usual places, at about the right size. It is for when a marker that the fit
// needs has not been found yet, as the labeller can find it from there.
DetectedSubject as_unfitted(const Recognition& recognition, const MarkerTake& take);
inline constexpr double kUnfittedResidual = 0.03;

// Adds the markers of their set that most people wear and they were not seen to, in the usual
// places.
void complete_set(DetectedSubject& person);

}  // namespace sinew::inline core
