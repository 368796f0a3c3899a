#include "server/desk/camera_bank.hpp"

#include <utility>

#include "core/camera/marker_colours.hpp"
#include "pipeline/cameras/live_cameras.hpp"
#include "platform/steady_time.hpp"

namespace sinew::server {
namespace {

constexpr double kRateWindowS = 1;

}  // namespace

void CameraBank::RecordedImages::add(const CentroidFrame& frame) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t i = 0; i < footage_.size(); ++i) {
    if (frame.times_s[i])
      footage_[i].push_back({*frame.times_s[i], frame.stamp.index, frame.cameras[i]});
  }
}

Footage CameraBank::RecordedImages::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(footage_, Footage(footage_.size()));
}

CameraBank::CameraBank(const Rig& rig) : feeds_(rig.cameras.size()) {
  set_masks(rig);
  for (const Camera& camera : rig.cameras) {
    vision::Viewfinder& viewfinder =
        *viewfinders_.emplace_back(std::make_shared<vision::Viewfinder>());
    // A node's own rig does not know what was set at the desk.
    if (!pipeline::is_node(camera)) continue;
    CameraTuning tuning{camera.capture.exposure_s, camera.capture.gain, camera.threshold};
    if (const std::string_view name = name_of_colour(camera.marker_colour); colour_named(name))
      tuning.marker_colour = name;
    viewfinder.order(tuning);
  }
}

void CameraBank::pass(CentroidFrame& frame) {
  const double now_s = platform::steady_seconds();
  const std::scoped_lock lock(mutex_);
  if (const std::shared_ptr<RecordedImages> tape = tape_.lock()) tape->add(frame);
  if (!counting_since_s_) counting_since_s_ = now_s;
  const double counted_s = now_s - *counting_since_s_;
  for (Feed& feed : feeds_) {
    // One that has just begun should not seem dead until the window is over.
    if (counted_s >= kRateWindowS || (!feed.was_counted && counted_s > 0))
      feed.glance.rate = feed.images / counted_s;
    if (counted_s >= kRateWindowS) feed.was_counted = std::exchange(feed.images, 0) > 0;
  }
  if (counted_s >= kRateWindowS) counting_since_s_ = now_s;
  for (std::size_t i = 0; i < feeds_.size(); ++i) {
    if (!frame.times_s[i]) continue;
    Feed& feed = feeds_[i];
    feed.images += 1;
    feed.seen_s = now_s;
    feed.glance.blobs = frame.cameras[i];
    feed.mask.remove_covered(frame.cameras[i]);
  }
}

void CameraBank::set_masks(const Rig& rig) {
  for (std::size_t i = 0; i < feeds_.size(); ++i) {
    Mask mask(rig.cameras.at(i).masks);
    const std::scoped_lock lock(mutex_);
    std::swap(feeds_[i].mask, mask);
  }
}

CameraBank::CameraSnapshot CameraBank::glance(std::size_t camera) const {
  const std::scoped_lock lock(mutex_);
  const Feed& feed = feeds_.at(camera);
  return platform::steady_seconds() < feed.seen_s + kRateWindowS ? feed.glance : CameraSnapshot{};
}

std::shared_ptr<CameraBank::RecordedImages> CameraBank::start_tape() {
  auto tape = std::make_shared<RecordedImages>(feeds_.size());
  const std::scoped_lock lock(mutex_);
  tape_ = tape;
  return tape;
}

Rig without_masks(Rig rig) {
  for (Camera& camera : rig.cameras) camera.masks.clear();
  return rig;
}

}  // namespace sinew::server
