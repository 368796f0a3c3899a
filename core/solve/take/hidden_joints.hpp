#pragma once

#include "core/body/motion.hpp"

namespace sinew::inline core {

// Where a joint has no marker at or below it for a while, gives it the rotation that it has when
// the rest of the body moves alike, joined smoothly to how it left and how it returns.
void predict_hidden_joints(Motion& motion);

}  // namespace sinew::inline core
