#include "client/desktop/stream_feed.hpp"

#include <algorithm>
#include <utility>

#include "client/watch_client.hpp"

namespace sinew::view {
namespace {

constexpr std::chrono::milliseconds kTimeToNoticeAStop{100};
constexpr std::chrono::milliseconds kPauseBeforeRetry{300};

// Frames a second of the viewer's own clock, over the last whole second.
class RateMeter {
 public:
  double count(Clock::time_point now) {
    ++frames_;
    const double seconds = std::chrono::duration<double>(now - since_).count();
    if (seconds >= 1) {
      rate_ = std::exchange(frames_, 0) / seconds;
      since_ = now;
    }
    return rate_;
  }

 private:
  double rate_ = 0;
  int frames_ = 0;
  Clock::time_point since_ = Clock::now();
};

}  // namespace

bool is_posed_by(const StreamFrame& frame, double time_s) {
  const auto is_posed = [](const StreamFrame::Actor& actor) { return !!actor.character_pose; };
  return frame.time_s >= time_s && std::ranges::any_of(frame.actors, is_posed);
}

StreamFeed::StreamFeed(ServerLink address, std::optional<double> hold_at_s)
    : address_(std::move(address)),
      hold_at_s_(hold_at_s),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

FeedState StreamFeed::state() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

void StreamFeed::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    try {
      follow(stop);
      return;
    } catch (const std::runtime_error& error) {
      const std::scoped_lock lock(mutex_);
      state_.trouble = error.what();
    }
    std::this_thread::sleep_for(kPauseBeforeRetry);
  }
}

void StreamFeed::follow(const std::stop_token& stop) {
  WatchClient client(address_, "skins=true");
  StreamDecoder decoder;
  RateMeter meter;
  std::vector<Notice> notices;
  while (!stop.stop_requested()) {
    const std::optional<std::string> message = client.receive(kTimeToNoticeAStop);
    if (!message) continue;
    StreamDecoder::Update update = decoder.decode(*message);
    const std::scoped_lock lock(mutex_);
    if (auto* status = std::get_if<StreamStatus>(&update)) {
      if (!status->recording.empty()) {
        status->notices.push_back(
            {"recording", status->recording, "Recording " + status->recording});
      }
      state_.notices = notices = std::move(status->notices);
    } else if (auto* scene = std::get_if<StreamScene>(&update)) {
      state_.scene = std::make_shared<StreamScene>(std::move(*scene));
      state_.frame.reset();
      state_.notices = notices;
      state_.heard = Clock::now();
      state_.trouble.clear();
      ++state_.jumps;
    } else if (auto* frame = std::get_if<StreamFrame>(&update)) {
      state_.heard = Clock::now();
      state_.arrival_rate = meter.count(state_.heard);
      if (frame->stamp.cut) ++state_.jumps;
      state_.frame = std::make_shared<StreamFrame>(std::move(*frame));
      if (hold_at_s_ && is_posed_by(*state_.frame, *hold_at_s_)) return;
    }
  }
}

}  // namespace sinew::view
