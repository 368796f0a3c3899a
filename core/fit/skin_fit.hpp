#pragma once

#include <vector>

#include "core/fit/actor_fit.hpp"

namespace sinew::inline core {

// A joint whose centre the take's motion did not settle, so that it is where such markers usually
// have it.
struct OpenJoint {
  JointIndex joint = 0;
  // Along the direction in which it is known least. A hinge's axis does not count.
  double sigma_m = 0;
};

// Fits the actor again with each marker blended between the bones near it, and weighted by its
// scatter. If that explains the markers no better, the fit stays rigid.
std::vector<OpenJoint> fit_skin(ActorFit& fit, const MarkerTake& samples);

// Learns how each marker slides as the joints near it turn, from what is left of its residuals. A
// slide is kept only if it also predicts frames that it was not learned from.
void fit_slides(Actor& actor, std::vector<Pose> poses, const MarkerTake& samples);

}  // namespace sinew::inline core
