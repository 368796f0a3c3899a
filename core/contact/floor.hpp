#pragma once

#include <optional>
#include <span>

#include "core/math/types.hpp"

namespace sinew::inline core {

// A floor that is not square to +Y.
struct TiltedFloor {
  Vec3 normal = Vec3::UnitY();
  // Amid the footfalls.
  Vec3 centre = Vec3::Zero();

  double tilt() const { return std::acos(normal.y()); }
  // Makes it level, about `centre`.
  Rigid3 level_from_tilted() const;
};

// From where one point of the feet rests, time after time. None if those places are level, or lie
// on steps, or are too close together to say.
std::optional<TiltedFloor> find_tilted_floor(std::span<const Vec3> rests);

}  // namespace sinew::inline core
