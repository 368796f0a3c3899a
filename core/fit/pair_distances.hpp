#pragma once

#include <vector>

#include "core/body/markers.hpp"
#include "core/math/statistics.hpp"

namespace sinew::inline core {

// In each frame that shows both.
inline std::vector<double> distances_between(const MarkerTake& samples, std::size_t a,
                                             std::size_t b) {
  std::vector<double> distances;
  distances.reserve(samples.frame_count);
  for (std::size_t f = 0; f < samples.frame_count; ++f) {
    const Sample& one = samples.at(f, a);
    const Sample& other = samples.at(f, b);
    if (one && other) distances.push_back((*one - *other).norm());
  }
  return distances;
}

// How far apart each two markers are, over the frames that show both. The twentieth of frames that
// stray most does not count, so a passing swap or spike does not unlink a marker.
class PairDistances {
 public:
  explicit PairDistances(const MarkerTake& samples)
      : count_(samples.names.size()), spreads_(count_ * count_) {
    for (std::size_t a = 0; a < count_; ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        std::vector<double> distances = distances_between(samples, a, b);
        const double low = quantile_in_place<double>(distances, 0.025);
        const double high = quantile_in_place<double>(distances, 0.975);
        for (const double distance : distances) {
          if (distance >= low && distance <= high) spreads_[a * count_ + b].add(distance);
        }
        spreads_[b * count_ + a] = spreads_[a * count_ + b];
      }
    }
  }

  const Spread& operator()(std::size_t a, std::size_t b) const { return spreads_[a * count_ + b]; }

 private:
  std::size_t count_;
  std::vector<Spread> spreads_;
};

}  // namespace sinew::inline core
