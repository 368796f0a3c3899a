#pragma once

#include <span>
#include <vector>

#include "core/reconstruct/point_finder.hpp"

namespace sinew::inline core {

// Learns which of a camera's blobs are lamps and reflections: those that stand still for seconds,
// or from the start, while no three cameras agree on them. Times are in seconds.
class Clutter {
 public:
  // Sets Glimpse::clutter.
  void mark(View& view) const;
  void learn(const View& view, std::span<FoundPoint* const> points, double time_s);

 private:
  struct Place {
    Pixel pixel;
    double first_s = 0;
    double last_s = 0;
    bool is_clutter = false;
  };

  std::optional<double> started_s_;
  std::vector<Place> places_;
  std::vector<char> known_;
};

}  // namespace sinew::inline core
