#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "core/camera/centroids.hpp"

namespace sinew::inline core {

// Groups the images of live cameras into frames by when they arrived, whether or not the cameras
// share a shutter. A frame is whole once every camera that is keeping up has given an image, so one
// that stalls delays the rest for two frames and is then left out until it is back. Frames come at
// the pace of the slowest camera that is waited for, and a faster one loses an image now and then.
class FrameAssembler {
 public:
  struct Assembled {
    CentroidFrame frame;
    // When its first image arrived.
    double time_s = 0;
  };

  FrameAssembler(std::size_t cameras, double rate);
  // Where cameras have rates of their own. A slower one is not waited for.
  void set_rates(const std::vector<double>& rates);

  // Returns the frame that this image completes, or shows to be over. `time_s` is when it arrived,
  // and `stamp_s` its Exposure::time_s, if that is another.
  std::optional<Assembled> add(std::size_t camera, double time_s, std::vector<Centroid> centroids,
                               std::optional<double> stamp_s = std::nullopt);

 private:
  struct Image {
    double arrived_s = 0;
    double stamp_s = 0;
    std::vector<Centroid> centroids;
  };
  struct Slot {
    std::optional<double> latest_s;
    // Not yet in a frame, oldest first.
    std::deque<Image> waiting;
    bool is_slower = false;
  };

  bool is_ready(double now_s) const;
  double end_of_first_instant() const;
  Assembled take_waiting(double now_s);

  double period_s_;
  std::vector<double> rates_;
  std::vector<Slot> slots_;
  // Of the last frame that was given out: when its images arrived, on average.
  std::optional<double> last_s_;
  std::int64_t last_index_ = -1;
};

}  // namespace sinew::inline core
