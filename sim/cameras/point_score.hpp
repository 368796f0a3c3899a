#pragma once

#include <map>
#include <span>

#include "core/math/statistics.hpp"
#include "sim/cameras/film.hpp"

namespace sinew::sim {

// Reconstructed points against the film that they came from. Within 10 mm is the same marker.
class PointScore {
 public:
  // The film must outlive it.
  explicit PointScore(const Film& film) : film_(film) {}

  // A column to each trajectory.
  void add(double time_s, std::span<const Sample> columns);
  // Every frame, at the first camera's instants.
  void add(const MarkerTake& take);

  // Of the markers that two cameras see.
  double found_share() const { return found_.mean(); }
  double error_m() const { return error_m_.mean(); }
  // Of the points. A second point on a marker is a ghost too.
  double ghost_share() const { return ghosts_.mean(); }
  // How often a marker came back in another column, or a column went to another marker.
  std::size_t breaks() const { return breaks_; }
  std::size_t swaps() const { return swaps_; }

 private:
  const Film& film_;
  Spread found_, error_m_, ghosts_;
  std::map<std::size_t, std::size_t> column_of_, marker_of_;
  std::size_t breaks_ = 0;
  std::size_t swaps_ = 0;
};

// One image of each camera, as a live input gives it.
CentroidFrame frame_of(const Footage& footage, std::size_t image);

}  // namespace sinew::sim
