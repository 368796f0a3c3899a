#include "core/curves/curve.hpp"

namespace sinew::inline core {
namespace {

// Each halves the error of the slopes that depend on their neighbours.
constexpr int kSlopeSweeps = 50;

class PieceMaker {
 public:
  PieceMaker(const std::vector<CurveKey>& keys, const CurveStyle& style)
      : keys_(keys),
        style_(style),
        last_(keys.size() - 1),
        in_(keys.size(), CurveValue::Zero()),
        out_(in_) {
    const bool closes =
        std::abs(std::abs(keys[0].value.dot(keys[last_].value)) - 1) < 1e-9 && style.rotations;
    // A loop that jumps has no slope to match.
    periodic_ = style.wrap == Wrap::kOffset ||
                (style.wrap == Wrap::kLoop &&
                 (closes || (keys[0].value - keys[last_].value).norm() < 1e-9));
    if (style.rotations)
      end_from_start_ = Quat(keys[last_].value) * Quat(keys[0].value).conjugate();
  }

  std::vector<Curve::Piece> through_keys() {
    for (int sweep = 0; sweep < kSlopeSweeps; ++sweep) {
      for (std::size_t k = 0; k <= last_; ++k) choose_slopes(k);
    }
    std::vector<Curve::Piece> pieces;
    for (std::size_t k = 0; k < last_; ++k) {
      const CurveKey& from = keys_[k];
      const CurveKey& to = keys_[k + 1];
      const double leaving = reach(from.reach_out, k) * span(k);
      const double arriving = reach(to.reach_in, k) * span(k);
      pieces.push_back({{from.time_s, from.time_s + leaving, to.time_s - arriving, to.time_s},
                        {from.value, from.value + leaving * out_[k],
                         to.value - arriving * in_[k + 1], to.value}});
    }
    return pieces;
  }

  // The keys are the control points, of time as well.
  std::vector<Curve::Piece> near_keys() const {
    std::vector<Curve::Piece> pieces(last_);
    for (std::size_t k = 0; k < last_; ++k) {
      for (std::size_t i = 0; i < 4; ++i) {
        pieces[k].times[i] = keys_[k].time_s + span(k) * i / 3;
        pieces[k].values[i] = keys_[k].value + secant(k) * span(k) * i / 3;
      }
    }
    for (std::size_t k = 0; k <= last_; ++k) {
      if (is_corner(k)) continue;
      const Sides sides = sides_of(k);
      // Midway between the two handles; at a seam, where the line between them has the key's time.
      const bool is_seam = k == 0 || k == last_;
      const double share = is_seam ? sides.before_s / (sides.before_s + sides.after_s) : 0.5;
      const double back = (1 - share) * sides.before_s / 3;
      const double on = share * sides.after_s / 3;
      const double time_s = keys_[k].time_s + on - back;
      const CurveValue value = keys_[k].value + on * sides.after - back * sides.before;
      if (k > 0)
        std::tie(pieces[k - 1].times[3], pieces[k - 1].values[3]) = std::tie(time_s, value);
      if (k < last_) std::tie(pieces[k].times[0], pieces[k].values[0]) = std::tie(time_s, value);
    }
    return pieces;
  }

 private:
  // The pieces round a key: their lengths, their mean slopes, and their slopes at the far ends.
  struct Sides {
    double before_s, after_s;
    CurveValue before, after, far_before, far_after;
  };

  double span(std::size_t k) const { return keys_[k + 1].time_s - keys_[k].time_s; }
  CurveValue secant(std::size_t k) const { return (keys_[k + 1].value - keys_[k].value) / span(k); }
  static CurveValue mean_slope(const Sides& sides) {
    return (sides.before_s * sides.before + sides.after_s * sides.after) /
           (sides.before_s + sides.after_s);
  }

  Continuity continuity(std::size_t k) const {
    const bool is_smoothest =
        style_.kind == CurveKind::kNatural || style_.kind == CurveKind::kBSpline;
    const auto& stated =
        periodic_ && k == last_ && !keys_[k].continuity ? keys_[0].continuity : keys_[k].continuity;
    return stated.value_or(is_smoothest ? Continuity::kC2 : Continuity::kC1);
  }
  bool is_open_end(std::size_t k) const { return !periodic_ && (k == 0 || k == last_); }
  bool is_corner(std::size_t k) const { return is_open_end(k) || continuity(k) == Continuity::kC0; }

  // C2 holds only with handles of a third.
  double reach(double asked, std::size_t piece) const {
    const bool is_bound =
        continuity(piece) == Continuity::kC2 || continuity(piece + 1) == Continuity::kC2;
    return is_bound ? 1.0 / 3 : asked;
  }

  Sides sides_of(std::size_t k) const {
    const std::size_t before = k == 0 ? last_ - 1 : k - 1;
    const std::size_t after = k == last_ ? 0 : k;
    const auto back = [&](const CurveValue& slope) -> CurveValue {
      return k == 0 ? (end_from_start_.conjugate() * Quat(slope)).coeffs() : slope;
    };
    const auto on = [&](const CurveValue& slope) -> CurveValue {
      return k == last_ ? (end_from_start_ * Quat(slope)).coeffs() : slope;
    };
    return {span(before),      span(after),        back(secant(before)),
            on(secant(after)), back(out_[before]), on(in_[after + 1])};
  }

  // With these, a piece's handles stay between its keys' values.
  static CurveValue tamed(const CurveValue& slope, const CurveValue& secant, double reach) {
    const CurveValue most = secant / std::max(reach, 1.0 / 3);
    return slope.cwiseMax(most.cwiseMin(0)).cwiseMin(most.cwiseMax(0));
  }
  CurveValue tamed(const CurveValue& slope, const Sides& sides, std::size_t k) const {
    return tamed(tamed(slope, sides.before, keys_[k].reach_in), sides.after, keys_[k].reach_out);
  }

  CurveValue smooth_slope(const Sides& sides, std::size_t k) const {
    if (continuity(k) == Continuity::kC2) {
      return (sides.after_s * (3 * sides.before - sides.far_before) +
              sides.before_s * (3 * sides.after - sides.far_after)) /
             (2 * (sides.before_s + sides.after_s));
    }
    if (style_.kind == CurveKind::kHermite) return CurveValue::Zero();
    if (style_.kind == CurveKind::kBezier) return tamed(mean_slope(sides), sides, k);
    return (1 - style_.tension) * mean_slope(sides);
  }

  void choose_slopes(std::size_t k) {
    const CurveKey& key = keys_[k];
    const Sides sides = sides_of(k);
    const bool starts_level =
        is_open_end(k) && style_.kind <= CurveKind::kHermite && continuity(k) == Continuity::kC1;
    if (is_corner(k)) {
      // Each side ends with no curvature, as a natural spline does.
      const double share = starts_level ? 0 : 0.5;
      in_[k] = key.slope_in.value_or(share * (3 * sides.before - sides.far_before));
      out_[k] = key.slope_out.value_or(share * (3 * sides.after - sides.far_after));
    } else {
      out_[k] = key.slope_out.value_or(key.slope_in.value_or(smooth_slope(sides, k)));
      in_[k] = key.slope_in.value_or(out_[k]);
    }
    if (style_.may_overshoot) return;
    const bool is_shared = !is_corner(k) && in_[k] == out_[k];
    in_[k] = is_shared ? tamed(in_[k], sides, k) : tamed(in_[k], sides.before, key.reach_in);
    out_[k] = is_shared ? in_[k] : tamed(out_[k], sides.after, key.reach_out);
  }

  const std::vector<CurveKey>& keys_;
  const CurveStyle& style_;
  std::size_t last_;
  bool periodic_ = false;
  Quat end_from_start_ = Quat::Identity();
  std::vector<CurveValue> in_, out_;
};

}  // namespace

std::vector<Curve::Piece> cubic_pieces(const std::vector<CurveKey>& keys, const CurveStyle& style) {
  PieceMaker maker(keys, style);
  return style.kind == CurveKind::kBSpline ? maker.near_keys() : maker.through_keys();
}

}  // namespace sinew::inline core
