#pragma once

#include <cmath>
#include <cstdint>
#include <random>

#include "core/math/types.hpp"

namespace sinew::inline core {

// Seeded numbers that are the same with every standard library, which its distributions are not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(engine_() >> 11U) * 0x1p-53;
  }
  std::size_t below(std::size_t count) { return engine_() % count; }
  double normal(double sigma = 1) {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return sigma * radius * std::cos(2 * kPi * uniform());
  }
  Vec3 normal3(double sigma = 1) { return Vec3{normal(sigma), normal(sigma), normal(sigma)}; }
  Vec3 direction() { return normal3().normalized(); }
  Quat rotation() { return Quat{normal(), normal(), normal(), normal()}.normalized(); }

 private:
  std::mt19937_64 engine_;
};

}  // namespace sinew::inline core
