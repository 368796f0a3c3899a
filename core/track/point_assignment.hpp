#pragma once

#include <vector>

#include "core/body/markers.hpp"

namespace sinew::inline core {

// Gives each claimant a point of its own, or none, for the greatest total gain. Unlike assign(), it
// looks only at the pairs that were offered, so its time does not grow with the size of the volume.
class PointAssignment {
 public:
  void begin(std::size_t point_count);

  // Claimants are numbered from 0. Offers are for the one last added, who keeps its best few.
  std::size_t add_claimant();
  void offer(PointIndex point, double gain);

  // Each claimant's point. It is valid until begin().
  const std::vector<PointIndex>& solve();

 private:
  struct Offer {
    PointIndex point;
    double gain;
  };
  struct Slot {
    int owner = -1;
    double price = 0;
    // In the search for one claimant's place: the loss of getting here, and who would move in.
    double loss = 0;
    int mover = -1;
    bool closed = false;
  };

  void place(int claimant);
  void open_offers(int claimant, double loss);
  void move_along(int claimant, PointIndex to);

  std::vector<Offer> offers_;
  std::vector<std::size_t> starts_;
  std::vector<Slot> slots_;
  std::vector<PointIndex> reached_;
  std::vector<PointIndex> chosen_;
  // What each claimant gains from its point, less that point's price.
  std::vector<double> profits_;
};

}  // namespace sinew::inline core
