#pragma once

#include <cstdint>

namespace sinew::inline core {

// Frames a second, as an exact ratio. In arithmetic it stands for its value in hertz.
class FrameRate {
 public:
  FrameRate() = default;
  // The simplest ratio that the number stands for. A broadcast rate that is rounded as people and
  // files round it, such as 29.97, 23.98 or 59.94006, is a multiple of 1000/1001.
  FrameRate(double hz);

  std::int64_t numerator() const { return numerator_; }
  std::int64_t denominator() const { return denominator_; }
  double hz() const { return static_cast<double>(numerator_) / static_cast<double>(denominator_); }
  operator double() const { return hz(); }

 private:
  std::int64_t numerator_ = 0;
  std::int64_t denominator_ = 1;
};

}  // namespace sinew::inline core
