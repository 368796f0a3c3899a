#pragma once

#include <functional>
#include <mutex>

#include "core/camera/camera_health.hpp"
#include "core/camera/masks.hpp"
#include "formats/image_times.hpp"

namespace sinew::pipeline {

// Where all live cameras of a rig report, from any thread. It watches their health and passes on
// their good images, with times and numbers that only rise, even if a camera starts anew.
class CameraBoard {
 public:
  // Called under the board's lock. Times are by the steady clock.
  using Listener = std::function<void(std::size_t camera, Exposure)>;

  // A camera whose rig states no rate has the capture's.
  CameraBoard(Rig rig, double rate);

  const Rig& rig() const { return rig_; }
  double rate() const { return rate_; }

  std::vector<double> rates() const;
  // Once this returns, the one before is not called again.
  void listen(Listener listener);
  void report(std::size_t camera, CameraEvent event);
  std::vector<Notice> take_notices();
  std::size_t bad_images(std::size_t camera) const;

 private:
  struct Seat {
    CameraHealth health;
    Mask mask;
    std::optional<formats::ImageTime> last;
    // From the camera's count to ours; absent once it has been opened again.
    std::optional<std::int64_t> renumbering;
    std::size_t bad_images = 0;
  };

  void put_in_order(Seat& seat, SpottedImage& image) const;

  Rig rig_;
  double rate_;
  mutable std::mutex mutex_;
  std::vector<Seat> seats_;
  Listener listener_;
};

}  // namespace sinew::pipeline
