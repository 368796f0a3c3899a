#pragma once

#include <optional>
#include <vector>

#include "core/curves/easing.hpp"

namespace sinew::inline core {

// Up to four numbers, or a unit quaternion's.
using CurveValue = Eigen::Vector4d;

enum class CurveKind : std::uint8_t {
  kStep,
  kLinear,
  kBezier,
  kHermite,
  kCatmullRom,
  kBSpline,
  kNatural,
  kLagrange
};
inline constexpr std::array kCurveKindNames{"step",        "linear",   "bezier",  "hermite",
                                            "catmull_rom", "b_spline", "natural", "lagrange"};

enum class Continuity : std::uint8_t { kC0, kC1, kC2 };
inline constexpr std::array kContinuityNames{"c0", "c1", "c2"};

// What a curve does outside its keys. kOffset repeats it from where it ended.
enum class Wrap : std::uint8_t { kHold, kLoop, kOffset, kMirror, kExtend };
inline constexpr std::array kWrapNames{"hold", "loop", "offset", "mirror", "extend"};

// Through more keys, one polynomial swings wildly.
inline constexpr std::size_t kMostLagrangeKeys = 5;

struct CurveKey {
  double time_s = 0;
  CurveValue value = CurveValue::Zero();
  // C2 on a natural spline and a B-spline, and else C1.
  std::optional<Continuity> continuity;
  // Per second. They replace those that the curve would choose.
  std::optional<CurveValue> slope_in, slope_out;
  // How far each Bézier handle reaches into its piece, from 0 to 1 of that piece's time.
  double reach_in = 1.0 / 3;
  double reach_out = 1.0 / 3;
  // Retimes the piece that starts here.
  Easing easing = Easing::kLinear;
};

struct CurveStyle {
  CurveKind kind = CurveKind::kBezier;
  Wrap wrap = Wrap::kHold;
  // Of Catmull-Rom: 1 flattens every key.
  double tension = 0;
  // False keeps each piece between the values of its keys, at the cost of C2.
  bool may_overshoot = true;
  // The values are quaternions, and are joined the short way.
  bool rotations = false;
};

// A value as a function of time.
class Curve {
 public:
  // A cubic Bézier curve in time and value, whose time only rises.
  struct Piece {
    std::array<double, 4> times;
    std::array<CurveValue, 4> values;
  };

  // Throws std::invalid_argument unless there are keys, and their times rise.
  explicit Curve(std::vector<CurveKey> keys, const CurveStyle& style = {});

  CurveValue at(double time_s) const;

  const std::vector<CurveKey>& keys() const { return keys_; }
  const CurveStyle& style() const { return style_; }
  // One between each two keys, for the cubic kinds.
  const std::vector<Piece>& pieces() const { return pieces_; }

 private:
  CurveValue within(double time_s) const;
  CurveValue lagrange(double time_s) const;
  // `value`, moved `times` as far as from `from` to `to`.
  CurveValue carried(const CurveValue& value, const CurveValue& from, const CurveValue& to,
                     double times) const;

  std::vector<CurveKey> keys_;
  CurveStyle style_;
  std::vector<Piece> pieces_;
};

// Of at least two keys.
std::vector<Curve::Piece> cubic_pieces(const std::vector<CurveKey>& keys, const CurveStyle& style);

}  // namespace sinew::inline core
