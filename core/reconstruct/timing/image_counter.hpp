#pragma once

#include <cstdint>
#include <optional>

namespace sinew::inline core {

// Tells from a camera's time stamps how many of its frames have passed. A shutter keeps far better
// time than its stamps do, so they serve only to show lost images.
class ImageCounter {
 public:
  explicit ImageCounter(double rate) : period_s_(1 / rate) {}

  // The frames since the last image, which are `usual` unless the stamp clearly says otherwise. 0
  // means that the last image was only late, and was counted one too far.
  std::int64_t step(double stamp_s, std::int64_t usual);

 private:
  double period_s_;
  // The last stamp, without its jitter.
  std::optional<double> steady_s_;
  double images_ = 1;
  // In frames: how much the stamps scatter, and how late the last few were. Where they scatter by
  // too much for one to show a lost image, a few do.
  double jitter_ = 0.12;
  double lean_ = 0;
};

}  // namespace sinew::inline core
