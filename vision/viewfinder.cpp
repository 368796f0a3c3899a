#include "vision/viewfinder.hpp"

#include <algorithm>
#include <utility>

#include "platform/steady_time.hpp"

namespace sinew::vision {

void Viewfinder::merge(const CameraOrder& order) {
  waiting_.number = order.number;
  waiting_.tuning.add(order.tuning);
  waiting_.preview_width = std::max(waiting_.preview_width, order.preview_width);
  whole_tuning_.add(order.tuning);
  has_order_ = true;
}

std::uint64_t Viewfinder::order(const CameraTuning& tuning, int preview_width) {
  const std::scoped_lock lock(mutex_);
  merge({waiting_.number + 1, tuning, preview_width});
  return waiting_.number;
}

void Viewfinder::pass_on(const CameraOrder& order) {
  const std::scoped_lock lock(mutex_);
  merge(order);
}

bool Viewfinder::await(std::uint64_t number, double until_s) const {
  std::unique_lock lock(mutex_);
  return reported_.wait_until(lock, platform::steady_time(until_s),
                              [&] { return latest_ && latest_->order >= number; });
}

Viewfinder::SharedReport Viewfinder::latest() const {
  const std::scoped_lock lock(mutex_);
  return latest_;
}

Viewfinder::SharedReport Viewfinder::latest_preview() const {
  constexpr double kStalePreviewS = 1.5;
  const std::scoped_lock lock(mutex_);
  return platform::steady_seconds() < preview_s_ + kStalePreviewS ? preview_ : nullptr;
}

void Viewfinder::set_tap(const std::shared_ptr<ImageTap>& tap) {
  const std::scoped_lock lock(mutex_);
  tap_ = tap;
}

std::shared_ptr<Viewfinder::ImageTap> Viewfinder::tap() const {
  const std::scoped_lock lock(mutex_);
  return tap_.lock();
}

void Viewfinder::set_video_tap(const std::shared_ptr<VideoTap>& tap) {
  const std::scoped_lock lock(mutex_);
  video_tap_ = tap;
}

std::shared_ptr<Viewfinder::VideoTap> Viewfinder::video_tap() const {
  const std::scoped_lock lock(mutex_);
  return video_tap_.lock();
}

void Viewfinder::start_anew() {
  const std::scoped_lock lock(mutex_);
  waiting_.tuning = whole_tuning_;
  has_order_ = true;
}

std::optional<CameraOrder> Viewfinder::take_order() {
  if (!has_order_) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  has_order_ = false;
  return std::exchange(waiting_, {waiting_.number});
}

void Viewfinder::report(CameraReport report) {
  auto shared = std::make_shared<const CameraReport>(std::move(report));
  const std::scoped_lock lock(mutex_);
  latest_ = std::move(shared);
  if (!latest_->jpeg.empty()) {
    preview_ = latest_;
    preview_s_ = platform::steady_seconds();
  }
  reported_.notify_all();
}

}  // namespace sinew::vision
