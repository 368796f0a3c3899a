#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/math/types.hpp"

namespace sinew::inline core {

enum class Easing : std::uint8_t { kLinear, kSmooth, kSmoother, kIn, kOut, kSine };
inline constexpr std::array kEasingNames{"linear", "smooth", "smoother", "in", "out", "sine"};

// Each rises from 0 to 1, and holds outside that range.
inline double eased(Easing easing, double t) {
  t = std::clamp(t, 0.0, 1.0);
  switch (easing) {
    case Easing::kLinear:
      return t;
    case Easing::kSmooth:
      return ease(t);
    case Easing::kSmoother:
      return t * t * t * (10 + t * (6 * t - 15));
    case Easing::kIn:
      return t * t;
    case Easing::kOut:
      return t * (2 - t);
    case Easing::kSine:
      return square(std::sin(kPi / 2 * t));
  }
  return t;
}

// How far an action has got: it rises from 0 to 1 and stays.
struct Onset {
  double start_s = 0;
  double seconds = 0;
  Easing easing = Easing::kSmooth;

  double end_s() const { return start_s + seconds; }
  double at(double time_s) const {
    return time_s >= end_s() ? 1 : eased(easing, (time_s - start_s) / std::max(seconds, 1e-12));
  }
};

}  // namespace sinew::inline core
