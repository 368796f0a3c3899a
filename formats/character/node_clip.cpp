#include "formats/character/node_clip.hpp"

#include <algorithm>

namespace sinew::formats {

double rate_of_keys(const std::vector<double>& keys, std::optional<double> stated) {
  std::vector<double> times;
  for (const double time_s : keys) {
    if (!times.empty() && time_s - times.back() < kOneKeyS) times.pop_back();
    times.push_back(time_s);
  }
  const auto on_frames = [&](double rate) {
    return std::ranges::all_of(times, [&](double time_s) {
      return std::abs(std::remainder((time_s - times.front()) * rate, 1.0)) < 0.02;
    });
  };
  if (times.size() > 1) {
    const double baked = static_cast<double>(times.size() - 1) / (times.back() - times.front());
    if (stated && std::abs(baked / *stated - 1) < 1e-4) return *stated;
    // Slower keys than these were set by hand on every few frames.
    if (baked >= (stated ? 20 : 10) && baked <= 2000 && on_frames(baked)) {
      return std::abs(baked / std::round(baked) - 1) < 1e-4 ? std::round(baked) : baked;
    }
  }
  if (stated && on_frames(*stated)) return *stated;
  for (const double rate : {30, 24, 25, 60, 50, 120, 100}) {
    if (on_frames(rate)) return rate;
  }
  return std::max(stated.value_or(0), 60.0);
}

}  // namespace sinew::formats
