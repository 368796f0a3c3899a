#pragma once

#include "core/retarget/shape/physique.hpp"

namespace sinew::inline core {

// The two bodies of a retarget, each as it is posed in this frame.
struct Pairing {
  Pairing(const Character& from, const Character& to)
      : source(from),
        target(to),
        scale(target.leg_length / source.leg_length),
        taller_ankles(target.soles[0].ankle_height - scale * source.soles[0].ankle_height),
        performed(from.skeleton.size()),
        shown(to.skeleton.size()) {}

  // Where a point of the source's hips or legs belongs, before anything is adapted.
  Vec3 carried(const Vec3& point) const { return scale * point + Vec3(0, lift, 0); }

  Physique source, target;
  // The target's legs against the source's. It scales the whole scene about the origin.
  double scale;
  // How much higher the target's ankles stand than that alone would have them, and how much of that
  // the body is lifted by: none once it kneels, sits or lies.
  double taller_ankles;
  double lift = 0;
  Stance performed, shown;
};

}  // namespace sinew::inline core
