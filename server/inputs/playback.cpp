#include "server/inputs/playback.hpp"

#include <fmt/core.h>

#include <condition_variable>
#include <mutex>
#include <stdexcept>
#include <thread>

namespace sinew::server {
namespace {

class Playback : public Input {
 public:
  using FrameAt = std::function<pipeline::InputFrame(std::size_t frame, FrameStamp stamp)>;

  Playback(double rate, std::size_t frame_count, FrameAt frame_at)
      : rate_(rate), frame_count_(frame_count), frame_at_(std::move(frame_at)) {
    if (frame_count == 0) throw std::invalid_argument("there are no frames to play");
    const bool playable = rate >= 1 && rate <= 10'000;
    if (!playable) {
      throw std::invalid_argument(fmt::format("its rate, {:g} Hz, is not from 1 to 10000", rate));
    }
  }

  double rate() const override { return rate_; }
  bool names_nobody() const override {
    return std::holds_alternative<PointFrame>(frame_at_(0, {}));
  }

  void start(Sink sink) override {
    thread_ = std::jthread(
        [this, sink = std::move(sink)](const std::stop_token& stop) { play(sink, stop); });
  }

 private:
  using Seconds = std::chrono::duration<double>;

  void play(const Sink& sink, const std::stop_token& stop) const {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any alarm;
    const Clock::time_point start = Clock::now();
    for (std::int64_t index = 0;; ++index) {
      // After a long halt, as under a debugger, go on from the present and not from the halt.
      const auto present = static_cast<std::int64_t>(Seconds(Clock::now() - start).count() * rate_);
      const bool halted = static_cast<double>(present - index) > rate_;
      if (halted) index = present;
      const auto due =
          start + std::chrono::round<Clock::duration>(Seconds(static_cast<double>(index) / rate_));
      if (alarm.wait_until(lock, stop, due, [&] { return stop.stop_requested(); })) return;
      const std::size_t frame = index % frame_count_;
      sink(frame_at_(frame, {index, halted || (frame == 0 && index > 0)}), due);
    }
  }

  double rate_;
  std::size_t frame_count_;
  FrameAt frame_at_;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<Input> play_markers(std::vector<MarkerTake> takes, MarkerTake strays) {
  const double rate = takes.at(0).rate;
  const std::size_t frame_count = takes[0].frame_count;
  auto frame_at = [takes = std::move(takes), strays = std::move(strays)](std::size_t frame,
                                                                         FrameStamp stamp) {
    LabelledFrame labelled{stamp};
    for (const MarkerTake& take : takes) {
      labelled.actors.push_back({stamp, {take.frame(frame).begin(), take.frame(frame).end()}});
    }
    if (frame < strays.frame_count) labelled.strays = seen_points(strays.frame(frame));
    return pipeline::InputFrame(std::move(labelled));
  };
  return std::make_unique<Playback>(rate, frame_count, std::move(frame_at));
}

std::unique_ptr<Input> play_points(MarkerTake take) {
  const auto kept = std::make_shared<const MarkerTake>(std::move(take));
  return std::make_unique<Playback>(
      kept->rate, kept->frame_count, [kept](std::size_t frame, FrameStamp stamp) {
        return pipeline::InputFrame(PointFrame{stamp, seen_points(kept->frame(frame))});
      });
}

std::unique_ptr<Input> play_motion(Motion motion) {
  const auto kept = std::make_shared<const Motion>(std::move(motion));
  return std::make_unique<Playback>(kept->rate, kept->frames.size(),
                                    [kept](std::size_t frame, FrameStamp stamp) {
                                      PoseFrame posed = kept->frames[frame];
                                      posed.stamp = stamp;
                                      return pipeline::InputFrame(std::move(posed));
                                    });
}

}  // namespace sinew::server
