#include <spdlog/spdlog.h>

#include <deque>

#include "pipeline/cameras/footage_source.hpp"
#include "pipeline/cameras/live_cameras.hpp"
#include "platform/steady_time.hpp"

namespace sinew::pipeline {
namespace {

// The seconds are counted from when all cameras run, or from this long after they were opened.
constexpr double kWaitForCamerasS = 5;
// For the last images to be decoded and to arrive.
constexpr double kWaitForLastImagesS = 0.2;
constexpr double kFootagePollS = 0.05;
constexpr std::size_t kMostWaitingImages = 1U << 17U;

class LiveFootage final : public FootageStream::FootageSource {
 public:
  LiveFootage(const Rig& rig, FootageOptions options)
      : options_(std::move(options)), heard_(rig.cameras.size()), cameras_(rig) {
    cameras_.board()->listen(
        [this](std::size_t camera, Exposure exposure) { take(camera, std::move(exposure)); });
    if (std::ranges::any_of(rig.cameras, is_node)) door_ = options_.admit_nodes(cameras_.board());
  }

  double rate() const override { return cameras_.board()->rate(); }
  std::size_t bad_images(std::size_t camera) const override {
    return cameras_.board()->bad_images(camera);
  }

  std::optional<CameraExposure> next() override {
    while (true) {
      if (platform::steady_seconds() >= next_poll_s_) poll();
      std::unique_lock lock(mutex_);
      if (waiting_.empty() && platform::steady_seconds() > end_s_ + kWaitForLastImagesS)
        return std::nullopt;
      if (arrived_.wait_until(lock, platform::steady_time(next_poll_s_),
                              [&] { return !waiting_.empty(); })) {
        CameraExposure image = std::move(waiting_.front());
        waiting_.pop_front();
        return image;
      }
    }
  }

 private:
  void take(std::size_t camera, Exposure exposure) {
    const std::scoped_lock lock(mutex_);
    heard_[camera] = true;
    if (!start_s_ && std::ranges::count(heard_, false) == 0) start();
    if (!start_s_ || exposure.time_s < *start_s_ || exposure.time_s >= end_s_) return;
    if (waiting_.size() == kMostWaitingImages) {
      if (!std::exchange(overflowed_, true))
        spdlog::warn("images come too fast, and some are lost");
      return;
    }
    exposure.time_s -= *start_s_;
    waiting_.push_back({camera, std::move(exposure)});
    arrived_.notify_one();
  }

  void start() {
    start_s_ = platform::steady_seconds();
    if (options_.seconds > 0) end_s_ = std::min(end_s_, *start_s_ + options_.seconds);
  }

  void poll() {
    const double now_s = platform::steady_seconds();
    next_poll_s_ = now_s + kFootagePollS;
    for (const Notice& notice : cameras_.board()->take_notices()) {
      spdlog::log(notice.over ? spdlog::level::info : spdlog::level::warn, "{}", notice.text);
    }
    const bool stop = options_.stop();
    std::unique_lock lock(mutex_);
    if (stop) end_s_ = std::min(end_s_, now_s);
    if (!start_s_ && now_s > opened_s_ + kWaitForCamerasS) start();
    const double done_s = now_s - start_s_.value_or(now_s);
    lock.unlock();
    if (options_.seconds > 0) options_.progress(std::clamp(done_s / options_.seconds, 0.0, 1.0));
  }

  FootageOptions options_;
  double next_poll_s_ = 0;

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::vector<bool> heard_;
  std::optional<double> start_s_;
  double end_s_ = HUGE_VAL;
  std::deque<CameraExposure> waiting_;
  bool overflowed_ = false;

  // After all that their threads use.
  LiveCameras cameras_;
  std::shared_ptr<void> door_;
  double opened_s_ = platform::steady_seconds();
};

}  // namespace

std::unique_ptr<FootageStream::FootageSource> live_footage(const Rig& rig, FootageOptions options) {
  for (const Camera& camera : rig.cameras) {
    if (!is_node(camera) || options.admit_nodes) continue;
    throw std::runtime_error("camera " + camera.name +
                             " is a node: record with `sinew centroids`, and give its files");
  }
  return std::make_unique<LiveFootage>(rig, std::move(options));
}

}  // namespace sinew::pipeline
