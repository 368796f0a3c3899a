#pragma once

#include <vector>

#include "core/body/motion.hpp"
#include "core/contact/contacts.hpp"

namespace sinew::dynamics {

// A stretch in which the whole body is off the ground.
struct Flight {
  FrameRange frames;
  // The furthest that the centre of mass is from the nearest path of free fall.
  double stray_m = 0;
  // Its mean downward acceleration, which should be 9.8.
  double fall_m_s2 = 0;
  bool ballistic = true;
};

// Each flight of 0.15 s or more in a solved motion of an actor's skeleton, with its contacts.
std::vector<Flight> find_flights(const Motion& motion);

// Those that free fall does not explain: the actor hung on something, or markers, the rate or the
// unit are wrong.
std::vector<Flight> unballistic_flights(const Motion& motion);

// For each frame, whether a hand, a knee or anything else above the ankles is on the floor.
std::vector<bool> borne_beside_feet(const Motion& motion);

}  // namespace sinew::dynamics
