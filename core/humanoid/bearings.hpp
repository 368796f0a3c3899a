#pragma once

#include <string>
#include <vector>

#include "core/humanoid/body_plan.hpp"

namespace sinew::inline core {

// Each of these adds a line to `guesses` where the user should check it.

// Makes the plan's first limbs the left ones.
void put_left_first(const RigShape& rig, const HumanoidHints& hints, HumanoidPlan& plan,
                    std::vector<std::string>& guesses);

Quat world_from_rest(const RigShape& rig, const HumanoidPlan& plan, const HumanoidHints& hints,
                     std::vector<std::string>& guesses);
Quat world_from_motion(const RigShape& rig, const HumanoidPlan& plan, const HumanoidHints& hints,
                       std::vector<std::string>& guesses);

// From the `span` of ankle to head along the bones. A character may be of almost any size, and a
// performer is of a human's.
double character_unit(double span, std::vector<std::string>& guesses);
double performer_unit(double span, std::vector<std::string>& guesses);

}  // namespace sinew::inline core
