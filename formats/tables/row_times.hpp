#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace sinew::formats {

// A column of times as files have them: rounded, with jitter, and with holes. It has at least two,
// and ends later than it starts. A list of `frames` gives each row's frame, from 0.
class RowTimes {
 public:
  explicit RowTimes(std::span<const double> times_s);

  // The time from one row to the next where there is no hole. It may be 0.
  double usual_step_s() const { return usual_step_s_; }
  bool has_one_step() const { return odd_steps_ == 0; }

  // Each row at least a frame after the one before it.
  std::vector<double> frames_at(double rate) const;
  // From the first row to the last; a whole number if rounding alone keeps it from being one.
  double rate_of(std::span<const double> frames) const;

  // Whether each row, and each step, is within half a frame or the times' rounding of its place.
  bool fit(std::span<const double> frames, double rate) const;
  // Whether each row is less than a frame from its place.
  bool fit_with_jitter(std::span<const double> frames, double rate) const;
  // The row whose step is the farthest from the usual one.
  std::size_t oddest_row() const;

 private:
  double error_s(std::span<const double> frames, double rate, std::size_t row) const;

  std::span<const double> times_s_;
  std::vector<double> steps_s_;
  double usual_step_s_ = 0;
  // Those that differ from the most common one.
  std::size_t odd_steps_ = 0;
  // The last decimal's worth, if the times show signs of being rounded; else 0.
  double rounding_s_ = 0;
};

}  // namespace sinew::formats
