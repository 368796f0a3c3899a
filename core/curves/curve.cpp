#include "core/curves/curve.hpp"

#include <stdexcept>

#include "core/math/rotation.hpp"

namespace sinew::inline core {
namespace {

template <class Value>
Value bezier(const std::array<Value, 4>& points, double u) {
  const double v = 1 - u;
  return v * v * v * points[0] + 3 * v * u * (v * points[1] + u * points[2]) +
         u * u * u * points[3];
}

// Where a piece is at that time: by Newton's steps, kept within a shrinking bracket.
double parameter_at(const std::array<double, 4>& times, double time_s) {
  const double span = times[3] - times[0];
  double u = (time_s - times[0]) / span;
  double low = 0;
  double high = 1;
  for (int step = 0; step < 60; ++step) {
    const double residual = bezier(times, u) - time_s;
    if (std::abs(residual) < 1e-13 * (span + std::abs(time_s))) break;
    (residual > 0 ? high : low) = u;
    u -= residual / (3 * (square(1 - u) * (times[1] - times[0]) +
                          2 * u * (1 - u) * (times[2] - times[1]) + u * u * (times[3] - times[2])));
    if (!(u > low && u < high)) u = (low + high) / 2;
  }
  return u;
}

}  // namespace

Curve::Curve(std::vector<CurveKey> keys, const CurveStyle& style)
    : keys_(std::move(keys)), style_(style) {
  if (keys_.empty()) throw std::invalid_argument("a curve needs a key");
  if (style.kind == CurveKind::kLagrange &&
      (keys_.size() > kMostLagrangeKeys || !style.may_overshoot)) {
    throw std::invalid_argument(
        "a Lagrange curve may overshoot and has at most 5 keys; use a natural one");
  }
  for (std::size_t k = 1; k < keys_.size(); ++k) {
    CurveKey& key = keys_[k];
    if (!(key.time_s - keys_[k - 1].time_s >= 1e-6))
      throw std::invalid_argument("key " + std::to_string(k + 1) +
                                  " is not later than the one before it");
    if (!style.rotations || key.value.dot(keys_[k - 1].value) >= 0) continue;
    key.value *= -1;
    if (key.slope_in) *key.slope_in *= -1;
    if (key.slope_out) *key.slope_out *= -1;
  }
  const bool is_cubic = style.kind > CurveKind::kLinear && style.kind != CurveKind::kLagrange;
  if (is_cubic && keys_.size() > 1) pieces_ = cubic_pieces(keys_, style);
}

CurveValue Curve::lagrange(double time_s) const {
  CurveValue sum = CurveValue::Zero();
  for (const CurveKey& key : keys_) {
    double share = 1;
    for (const CurveKey& other : keys_) {
      if (&other != &key) share *= (time_s - other.time_s) / (key.time_s - other.time_s);
    }
    sum += share * key.value;
  }
  return sum;
}

CurveValue Curve::within(double time_s) const {
  const std::size_t after =
      std::ranges::upper_bound(keys_, time_s, {}, &CurveKey::time_s) - keys_.begin();
  if (style_.kind == CurveKind::kStep) return keys_[std::max<std::size_t>(after, 1) - 1].value;
  std::size_t k = std::clamp<std::size_t>(after, 1, keys_.size() - 1) - 1;
  // A B-spline's pieces meet near its keys, and not at them.
  if (!pieces_.empty()) {
    while (k > 0 && time_s < pieces_[k].times[0]) --k;
    while (k + 1 < pieces_.size() && time_s > pieces_[k].times[3]) ++k;
  }
  const double start_s = pieces_.empty() ? keys_[k].time_s : pieces_[k].times[0];
  const double span = (pieces_.empty() ? keys_[k + 1].time_s : pieces_[k].times[3]) - start_s;
  const double t = eased(keys_[k].easing, (time_s - start_s) / span);
  if (style_.kind == CurveKind::kLinear)
    return carried(keys_[k].value, keys_[k].value, keys_[k + 1].value, t);
  const CurveValue value =
      pieces_.empty()
          ? lagrange(start_s + t * span)
          : bezier(pieces_[k].values, parameter_at(pieces_[k].times, start_s + t * span));
  return style_.rotations ? value.normalized() : value;
}

CurveValue Curve::carried(const CurveValue& value, const CurveValue& from, const CurveValue& to,
                          double times) const {
  if (!style_.rotations) return value + times * (to - from);
  return (exp_rotation(times * log_rotation(Quat(to) * Quat(from).conjugate())) * Quat(value))
      .coeffs();
}

CurveValue Curve::at(double time_s) const {
  if (keys_.size() == 1) return keys_[0].value;
  const double first = keys_.front().time_s;
  const double last = keys_.back().time_s;
  if (time_s >= first && time_s <= last) return within(time_s);
  const double laps = std::floor((time_s - first) / (last - first));
  const double into = time_s - first - laps * (last - first);
  const double end = std::clamp(time_s, first, last);
  switch (style_.wrap) {
    case Wrap::kHold:
      break;
    case Wrap::kLoop:
      return within(first + into);
    case Wrap::kOffset:
      return carried(within(first + into), keys_.front().value, keys_.back().value, laps);
    case Wrap::kMirror:
      return within(std::fmod(laps, 2) == 0 ? first + into : last - into);
    case Wrap::kExtend: {
      const double step = std::copysign(1e-7 * (last - first), time_s - end);
      return carried(within(end), within(end - step), within(end), (time_s - end) / step);
    }
  }
  return within(end);
}

}  // namespace sinew::inline core
