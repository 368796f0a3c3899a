#include "core/time/frame_rate.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace sinew::inline core {
namespace {

// Beyond any camera, and small enough that the terms below cannot overflow.
constexpr double kLargestTerm = 1e9;

bool is_broadcast_rate(double hz, double nominal) {
  const double exact = nominal * 1000 / 1001;
  return nominal > 0 && std::fmod(nominal, 6) == 0 && hz != std::round(hz) &&
         (std::abs(hz / exact - 1) < 2e-6 || std::abs(hz - std::round(100 * exact) / 100) < 1e-5);
}

}  // namespace

FrameRate::FrameRate(double hz) {
  if (!(std::abs(hz) < kLargestTerm)) {
    // It stays infinite or no number, for its reader to refuse.
    numerator_ = std::isnan(hz) ? 0 : 1;
    denominator_ = 0;
    return;
  }
  if (const double nominal = std::round(1.001 * hz); is_broadcast_rate(hz, nominal)) {
    const auto thousands = static_cast<std::int64_t>(1000 * nominal);
    numerator_ = thousands / std::gcd(thousands, 1001);
    denominator_ = 1001 / std::gcd(thousands, 1001);
    return;
  }
  // The convergents of its continued fraction.
  std::pair<std::int64_t, std::int64_t> before{1, 0};
  numerator_ = static_cast<std::int64_t>(std::floor(hz));
  for (double rest = hz - std::floor(hz); std::abs(this->hz() - hz) > 1e-13 * std::abs(hz);) {
    const double term = std::floor(1 / rest);
    if (!(term * static_cast<double>(denominator_) < kLargestTerm)) break;
    rest = 1 / rest - term;
    const auto whole = static_cast<std::int64_t>(term);
    before = {std::exchange(numerator_, whole * numerator_ + before.first),
              std::exchange(denominator_, whole * denominator_ + before.second)};
  }
}

}  // namespace sinew::inline core
