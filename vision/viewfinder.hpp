#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>

#include "core/camera/camera_order.hpp"
#include "vision/frame_source.hpp"
#include "vision/image.hpp"

namespace sinew::vision {

// Where orders wait for one camera, and where it leaves its reports. Any thread may call it, and
// only await() waits.
class Viewfinder {
 public:
  using SharedReport = std::shared_ptr<const CameraReport>;

  // Joins any order that still waits. Returns the number to await.
  std::uint64_t order(const CameraTuning& tuning, int preview_width = 0);
  // The same for an order that was numbered elsewhere.
  void pass_on(const CameraOrder& order);
  // False if it has not been carried out by then, on the steady clock.
  bool await(std::uint64_t number, double until_s) const;

  // Null until the camera has reported, which a source of centroids never does.
  SharedReport latest() const;
  // The latest with a preview, unless that is too old to be taken for the present.
  SharedReport latest_preview() const;

  // The camera's thread gives it each whole image, for as long as it lives. A node's does not.
  using ImageTap = std::function<void(const ImageView&)>;
  void set_tap(const std::shared_ptr<ImageTap>& tap);
  std::shared_ptr<ImageTap> tap() const;
  // The same for a recorder: the source that has just grabbed an image, and when that was exposed,
  // by the steady clock.
  using VideoTap = std::function<void(FrameSource&, double captured_s)>;
  void set_video_tap(const std::shared_ptr<VideoTap>& tap);
  std::shared_ptr<VideoTap> video_tap() const;

  // For the camera. One that starts anew has forgotten its tuning, and is given all of it again.
  void start_anew();
  std::optional<CameraOrder> take_order();
  void report(CameraReport report);

 private:
  void merge(const CameraOrder& order);

  mutable std::mutex mutex_;
  mutable std::condition_variable reported_;
  // Spares the camera's thread the lock.
  std::atomic<bool> has_order_ = false;
  CameraOrder waiting_;
  CameraTuning whole_tuning_;
  std::weak_ptr<ImageTap> tap_;
  std::weak_ptr<VideoTap> video_tap_;
  SharedReport latest_;
  SharedReport preview_;
  double preview_s_ = 0;
};

}  // namespace sinew::vision
