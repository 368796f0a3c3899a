#pragma once

#include "core/camera/arrival_clock.hpp"
#include "formats/image_times.hpp"
#include "vision/frame_source.hpp"

namespace sinew::vision {

// Puts a live source's images on the steady clock, and picks out those that waited in a buffer.
class LiveStamper {
 public:
  explicit LiveStamper(double rate) : period_s_(1 / rate) {}

  // For an image that was asked for and arrived at these times. Nothing if it is stale.
  std::optional<formats::ImageTime> stamp(const ImageStamp& own, double asked_s, double arrived_s);

 private:
  double period_s_;
  ArrivalClock clock_;
  std::int64_t images_ = 0;
  double last_kept_s_ = 0;
};

}  // namespace sinew::vision
