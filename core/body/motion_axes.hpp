#pragma once

#include "core/body/motion.hpp"

// A motion in another unit or other axes.
namespace sinew::inline core {

void scale_motion(Motion& motion, double factor);

// The rest pose turns too.
void rotate_motion(Motion& motion, const Quat& new_from_old);

// The joints' paths in a spread of frames, from which a size or an up axis can be guessed.
MarkerTake sampled_joints(const Motion& motion);

}  // namespace sinew::inline core
