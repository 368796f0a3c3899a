#pragma once

#include <array>

#include "core/math/types.hpp"

// The pieces that every curve here is made of, each for `t` from 0 to 1.
namespace sinew::inline core {

// The shares of the two slopes in a Hermite piece's value.
inline Vec2 slope_shares(double t) { return {t * square(1 - t), -square(t) * (1 - t)}; }

// Slopes are per piece.
template <class Value>
Value hermite(const Value& from, const Value& leaving, const Value& arriving, const Value& to,
              double t) {
  const Vec2 shares = slope_shares(t);
  return from + ease(t) * (to - from) + shares[0] * leaving + shares[1] * arriving;
}

// From `b` to `c`, of four evenly spaced samples.
template <class Value>
Value catmull_rom(const Value& a, const Value& b, const Value& c, const Value& d, double t) {
  return hermite<Value>(b, (c - a) / 2, (d - b) / 2, c, t);
}

// The shares of four control points in a uniform cubic B-spline.
inline std::array<double, 4> b_spline_shares(double t) {
  const double s = 1 - t;
  return {s * s * s / 6, (4 - 3 * t * t * (1 + s)) / 6, (4 - 3 * s * s * (1 + t)) / 6,
          t * t * t / 6};
}

}  // namespace sinew::inline core
