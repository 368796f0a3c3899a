#include "core/animate/track.hpp"

namespace sinew::inline core::animate {
namespace {

constexpr double kMarkEveryS = 1.0 / 32;

}  // namespace

// By Simpson's rule, which is exact on a cubic.
double Odometer::between(double from_s, double to_s) const {
  return (to_s - from_s) / 6 *
         (speed_.number(from_s) + 4 * speed_.number((from_s + to_s) / 2) + speed_.number(to_s));
}

double Odometer::at(double time_s) {
  if (time_s <= 0) return 0;
  const auto mark = static_cast<std::size_t>(time_s / kMarkEveryS);
  while (marks_.size() <= mark)
    marks_.push_back(marks_.back() +
                     between((marks_.size() - 1) * kMarkEveryS, marks_.size() * kMarkEveryS));
  return marks_[mark] + between(mark * kMarkEveryS, time_s);
}

}  // namespace sinew::inline core::animate
