#pragma once

#include "core/camera/masks.hpp"

namespace sinew::pipeline {

// Adds to the camera's masks. Throws std::runtime_error, which names it, if they would be no use.
void add_learned_masks(const MaskLearner& learner, Camera& camera);

// Of its image. Boxes that overlap count twice.
double masked_share(const Camera& camera);

}  // namespace sinew::pipeline
