#pragma once

#include <map>
#include <string>

#include "core/body/markers.hpp"
#include "core/props/prop.hpp"
#include "sim/characters.hpp"

namespace sinew::sim {

// A day's raw takes, to practise deliveries with. Points have no names, and have gaps.
struct PracticeShoot {
  // "walk", "idle", "swing", which has the bat in both hands, and "handshake", of two people.
  std::map<std::string, MarkerTake> takes;
  Prop bat;
  // With Mixamo's names, and no bone above its hips.
  Character hero;
};

PracticeShoot practice_shoot(std::uint64_t seed);

}  // namespace sinew::sim
