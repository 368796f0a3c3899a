#pragma once

#include <span>

#include "core/math/types.hpp"

namespace sinew::inline core {

// Scales along its own axes, and then moves rigidly.
struct ScaledPlace {
  Rigid3 place;
  Vec3 scale = Vec3::Ones();
};

// Alexa's linear combination, exp(sum of weight * log(transform)), for weights that add up to 1.
// Logarithms are taken from the first transform, so turns go the short way, and of the scales
// apart, so nothing shears. Two rigid transforms are joined by one screw motion.
ScaledPlace combine(std::span<const ScaledPlace> transforms, std::span<const double> weights);

}  // namespace sinew::inline core
