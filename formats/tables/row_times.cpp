#include "formats/tables/row_times.hpp"

#include <algorithm>
#include <cmath>

#include "core/math/statistics.hpp"

namespace sinew::formats {
namespace {

// Of the last rows, since a fixed count of digits leaves those the fewest decimals.
double last_decimal_s(std::span<const double> times_s) {
  const auto last = times_s.last(std::min<std::size_t>(times_s.size(), 100));
  for (const double unit : {1.0, 0.1, 0.01, 1e-3, 1e-4, 1e-5}) {
    const auto is_multiple = [&](double time) {
      return std::abs(std::remainder(time, unit)) < 1e-3 * unit;
    };
    if (std::ranges::all_of(last, is_multiple)) return unit;
  }
  return 1e-6;
}

}  // namespace

RowTimes::RowTimes(std::span<const double> times_s) : times_s_(times_s) {
  for (std::size_t row = 1; row < times_s.size(); ++row)
    steps_s_.push_back(times_s[row] - times_s[row - 1]);
  const double common = quantile(steps_s_, 0.4);
  const double decimal = last_decimal_s(times_s);
  Spread ordinary;
  for (const double step : steps_s_) {
    if (step >= 0 && step <= 1.501 * common) ordinary.add(step);
    if (std::abs(step - common) > decimal / 2) ++odd_steps_;
  }
  usual_step_s_ = ordinary.mean();
  // Rounding makes odd steps again and again. One or two are dropped frames.
  if (odd_steps_ > 2) rounding_s_ = decimal;
}

std::vector<double> RowTimes::frames_at(double rate) const {
  std::vector<double> frames{0};
  for (const double step : steps_s_)
    frames.push_back(frames.back() + std::max(1.0, std::round(step * rate)));
  return frames;
}

double RowTimes::rate_of(std::span<const double> frames) const {
  const double length_s = times_s_.back() - times_s_.front();
  const double rate = frames.back() / length_s;
  const double whole = std::round(rate);
  // Times are often rounded to milliseconds, which a few rows are too few to show.
  const bool is_whole =
      whole > 0 && std::abs(frames.back() / whole - length_s) < std::max(0.001, rounding_s_);
  return is_whole ? whole : rate;
}

double RowTimes::error_s(std::span<const double> frames, double rate, std::size_t row) const {
  return times_s_[row] - times_s_[0] - frames[row] / rate;
}

bool RowTimes::fit(std::span<const double> frames, double rate) const {
  const double most_s = std::max(0.5 / rate, 0.999 * rounding_s_);
  for (std::size_t row = 1; row < frames.size(); ++row) {
    const double error = error_s(frames, rate, row);
    if (std::max(std::abs(error), std::abs(error - error_s(frames, rate, row - 1))) > most_s)
      return false;
  }
  return true;
}

bool RowTimes::fit_with_jitter(std::span<const double> frames, double rate) const {
  for (std::size_t row = 1; row < frames.size(); ++row) {
    if (std::abs(error_s(frames, rate, row)) * rate > 0.99) return false;
  }
  return true;
}

std::size_t RowTimes::oddest_row() const {
  // A step that is too short is a fault, where a long one may be a hole.
  auto oddest = std::ranges::min_element(steps_s_);
  if (*oddest > usual_step_s_ / 2) oddest = std::ranges::max_element(steps_s_);
  return oddest - steps_s_.begin() + 1;
}

}  // namespace sinew::formats
