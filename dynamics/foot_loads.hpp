#pragma once

#include "dynamics/inverse_dynamics.hpp"
#include "dynamics/sole_patches.hpp"

namespace sinew::dynamics {

// Sets `feet` and `plate_force` in frames that have their centre of mass. A foot that has plates to
// itself gets their reactions. The rest of what is `needed` goes to the other feet on the ground.
void load_feet(std::span<const SolePatches> soles, double rate, std::span<const Wrench> needed,
               std::span<const ForcePlate> plates, std::span<DynamicsFrame> frames);

}  // namespace sinew::dynamics
