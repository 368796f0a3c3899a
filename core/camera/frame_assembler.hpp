#pragma once

#include <optional>
#include <vector>

#include "core/camera/centroids.hpp"

namespace sinew {

// Groups the images of live cameras into frames by when they arrived. A frame is whole once every
// camera that is keeping up has given an image, so one that stalls delays the rest for two frames
// and is then left out until it is back.
class FrameAssembler {
 public:
  struct Assembled {
    CentroidFrame frame;
    // When its first image arrived.
    double time_s = 0;
  };

  FrameAssembler(std::size_t cameras, double rate);

  // Returns the frame that this image completes, or shows to be over.
  std::optional<Assembled> add(std::size_t camera, double time_s, std::vector<Centroid> centroids);

 private:
  struct Slot {
    std::optional<double> latest_s;
    // Its latest image is not yet in a frame.
    bool waiting = false;
    std::vector<Centroid> centroids;
  };

  bool is_whole(double now_s) const;
  void drop_images_of_earlier_instant();
  Assembled take_waiting();

  double period_s_;
  std::vector<Slot> slots_;
  // Of the last frame that was given out.
  std::optional<double> last_s_;
  std::int64_t last_index_ = -1;
};

}  // namespace sinew
