#pragma once

#include "core/retarget/physique.hpp"

namespace sinew {

// The two bodies of a retarget, each as it is posed in this frame.
struct Pairing {
  Pairing(const Character& from, const Character& to)
      : source(from),
        target(to),
        scale(target.leg_length / source.leg_length),
        lift(target.soles[0].ankle_height - scale * source.soles[0].ankle_height),
        performed(from.skeleton.size()),
        shown(to.skeleton.size()) {}

  Physique source, target;
  // The target's legs against the source's. It scales the whole scene about the origin.
  double scale;
  // How much higher the target's ankles stand than that alone would have them.
  double lift;
  Stance performed, shown;
};

}  // namespace sinew
