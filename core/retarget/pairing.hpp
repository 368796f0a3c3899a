#pragma once

#include "core/retarget/profile.hpp"
#include "core/retarget/shape/physique.hpp"

namespace sinew::inline core {

// The two bodies of a retarget, each as it is posed in this frame.
struct Pairing {
  Pairing(const Character& from, const Character& to)
      : source(from),
        target(to),
        profile(to.profile ? *to.profile : CharacterProfile()),
        scale(target.leg_length / source.leg_length),
        world_scale(scale),
        taller_ankles(target.soles[0].ankle_height + profile.sole_height -
                      scale * source.soles[0].ankle_height),
        performed(from.skeleton.size()),
        shown(to.skeleton.size()) {}

  // Where a point of the source's hips or legs belongs, before anything is adapted.
  Vec3 carried(const Vec3& point) const {
    const Vec3 centre = source.between_hips(performed);
    return scale * point + (world_scale - scale) * Vec3(centre.x(), 0, centre.z()) +
           Vec3(0, lift, 0);
  }

  Physique source, target;
  CharacterProfile profile;
  // The target's legs against the source's.
  double scale;
  // What scales the whole scene about the origin: the same, unless the scene is shared.
  double world_scale;
  // How much higher the target's ankles stand than `scale` alone would have them, and how much the
  // body is lifted: by none of that once it kneels, sits or lies.
  double taller_ankles;
  double lift = 0;
  // In the source's world: 0, or where a foot is that has gone downstairs.
  double floor = 0;
  Stance performed, shown;
};

}  // namespace sinew::inline core
