#pragma once

#include <vector>

#include "core/body/motion.hpp"
#include "core/body/skeleton_template.hpp"

namespace sinew::sim {

// A place on the floor, and a heading about +Y that is 0 toward +Z.
struct Footprint {
  Vec3 position = Vec3::Zero();
  double heading = 0;
};

struct Footstep {
  double lift_s = 0;
  double land_s = 0;
  Footprint from;
  Footprint to;
  // From 0 for a flat shuffle to 1 for a full stride, which rolls from heel to ball.
  double vigour = 1;
};

struct FootState {
  // Under the ankle, as if the foot were flat.
  Footprint print;
  Rigid3 world_from_ankle;
  // About the toes' hinge: what keeps them flat while the heel is up.
  double toe_bend = 0;
  FootContact contact;
};

// One foot at a time, given its steps in order. What touches the floor is exactly still.
FootState foot_at(const Leg& leg, const std::vector<Footstep>& steps, double time_s);

}  // namespace sinew::sim
