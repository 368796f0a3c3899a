#pragma once

#include <span>

#include "dynamics/sole_patches.hpp"
#include "dynamics/wrench.hpp"

namespace sinew::dynamics {

enum class Support : std::uint8_t {
  kFeet,
  // A hand, a knee or anything else above the ankles is on the floor.
  kFloor,
  // The feet alone could not keep the body from falling over, as on a seat or against a rail.
  kUnseen
};

// For each frame, from the motion alone. `needed` is what must act on the body beside gravity.
std::vector<Support> find_support(const Motion& motion, std::span<const SolePatches> soles,
                                  std::span<const Wrench> needed, double weight_n);

}  // namespace sinew::dynamics
