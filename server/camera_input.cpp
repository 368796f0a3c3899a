#include "server/camera_input.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <atomic>
#include <barrier>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "core/camera/frame_assembler.hpp"
#include "vision/spotter.hpp"

namespace sinew {
namespace {

using FloatSeconds = std::chrono::duration<double>;

// Recordings that fall further behind than this slow down instead of skipping: with most codecs a
// skipped image must still be decoded, so catching up could take for ever.
constexpr double kLongestSkipS = 0.1;
// Less lateness than this is made up by running on without a pause.
constexpr double kForgivenLatenessS = 0.02;
constexpr std::chrono::milliseconds kReconnectPause(500);

Clock::time_point after(Clock::time_point start, double seconds) {
  return start + std::chrono::round<Clock::duration>(FloatSeconds(seconds));
}

// A thread for each camera, and a way to stop them all. A subclass calls stop() as it is destroyed.
class CameraThreads : public Input {
 public:
  CameraThreads(std::vector<Spotter> spotters, double rate)
      : spotters_(std::move(spotters)), rate_(rate) {}

  double rate() const final { return rate_; }

  void start(Sink sink) final {
    sink_ = std::move(sink);
    started_ = Clock::now();
    for (std::size_t camera = 0; camera < spotters_.size(); ++camera) {
      threads_.emplace_back([this, camera] { run(camera, spotters_[camera]); });
    }
  }

 protected:
  virtual void run(std::size_t camera, Spotter& spotter) = 0;

  void stop() {
    stop_.request_stop();
    threads_.clear();
  }
  bool stopping() const { return stop_.stop_requested(); }
  // Wakes early to stop.
  void sleep_until(Clock::time_point time) const {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_until(lock, stop_.get_token(), time, [] { return false; });
  }
  std::size_t camera_count() const { return spotters_.size(); }
  Clock::time_point started() const { return started_; }
  void deliver(CentroidFrame frame, Clock::time_point captured) const {
    sink_(std::move(frame), captured);
  }

 private:
  std::vector<Spotter> spotters_;
  double rate_;
  Sink sink_;
  Clock::time_point started_;
  std::stop_source stop_;
  std::vector<std::jthread> threads_;
};

class LiveCameras final : public CameraThreads {
 public:
  using CameraThreads::CameraThreads;
  ~LiveCameras() override { stop(); }

 private:
  void run(std::size_t camera, Spotter& spotter) override {
    bool lost = false;
    while (!stopping()) {
      if (!spotter.source().grab()) {
        if (!std::exchange(lost, true)) spdlog::warn("camera {}: no images", spotter.name());
        sleep_until(Clock::now() + kReconnectPause);
        if (!stopping()) spotter.source().restart();
        continue;
      }
      const double arrived_s = FloatSeconds(Clock::now() - started()).count();
      if (std::exchange(lost, false)) spdlog::info("camera {}: images again", spotter.name());
      std::vector<Centroid> centroids = spotter.centroids();
      const std::scoped_lock lock(mutex_);
      if (auto assembled = assembler_.add(camera, arrived_s, std::move(centroids))) {
        deliver(std::move(assembled->frame), after(started(), assembled->time_s));
      }
    }
  }

  std::mutex mutex_;
  FrameAssembler assembler_{camera_count(), rate()};
};

// The threads meet after each frame. The last to come delivers it and chooses the next.
class CamerasInStep final : public CameraThreads {
 public:
  using CameraThreads::CameraThreads;
  ~CamerasInStep() override { stop(); }

 private:
  struct Conduct {
    CamerasInStep* cameras;
    void operator()() const noexcept { cameras->conduct(); }
  };

  void run(std::size_t camera, Spotter& spotter) override {
    while (!finished_) {
      if (rewind_) spotter.source().restart();
      std::int64_t grabbed = 0;
      while (grabbed < advance_ && spotter.source().grab()) ++grabbed;
      if (grabbed < advance_) {
        ended_ = true;
      } else if (advance_ > 0) {
        frame_.cameras[camera] = spotter.centroids();
      }
      meeting_.arrive_and_wait();
    }
  }

  void conduct() {
    const Clock::time_point now = Clock::now();
    rewind_ = ended_.exchange(false);
    if (rewind_) {
      if (frame_.stamp.cut) wait_for_recordings(now);
      frame_.stamp.cut = true;
      advance_ = 0;
    } else if (advance_ == 0) {
      due_ = now;
      advance_ = 1;
    } else {
      deliver(frame_, due_);
      choose_next_frame(Clock::now());
      sleep_until(due_);
    }
    finished_ = stopping();
  }

  // Not one frame has come since the last rewind.
  void wait_for_recordings(Clock::time_point now) {
    if (!std::exchange(warned_unreadable_, true)) spdlog::warn("a video can no longer be read");
    sleep_until(now + kReconnectPause);
  }

  void choose_next_frame(Clock::time_point now) {
    const double late_s = FloatSeconds(now - due_).count() - 1 / rate();
    const double skip_s = late_s > kForgivenLatenessS ? std::min(late_s, kLongestSkipS) : 0;
    advance_ = 1 + static_cast<std::int64_t>(skip_s * rate());
    due_ = late_s > kLongestSkipS ? now : after(due_, advance_ / rate());
    frame_.stamp = {frame_.stamp.index + advance_};
  }

  // Only conduct() changes these, while the threads wait.
  bool finished_ = false;
  bool rewind_ = false;
  // The images to grab, of which the last is used. With none, the clock starts after this round.
  std::int64_t advance_ = 0;
  Clock::time_point due_;
  bool warned_unreadable_ = false;

  std::atomic<bool> ended_ = false;
  CentroidFrame frame_{{}, std::vector<std::vector<Centroid>>(camera_count())};
  std::barrier<Conduct> meeting_{static_cast<std::ptrdiff_t>(camera_count()), Conduct{this}};
};

}  // namespace

std::unique_ptr<Input> run_cameras(const Rig& rig, FrameSources sources) {
  const VideoFormat format = sources.at(0)->format();
  std::vector<Spotter> spotters = make_spotters(rig, std::move(sources));
  if (format.live) return std::make_unique<LiveCameras>(std::move(spotters), format.rate);
  return std::make_unique<CamerasInStep>(std::move(spotters), format.rate);
}

std::unique_ptr<Input> open_cameras(const Rig& rig) { return run_cameras(rig, open_sources(rig)); }

}  // namespace sinew
