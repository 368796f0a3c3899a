#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "proto/address.hpp"
#include "proto/stream.hpp"
#include "sinew/v1/watch.pb.h"

namespace sinew::client {

using Clock = std::chrono::steady_clock;

inline double seconds_since(Clock::time_point then) {
  return std::chrono::duration<double>(Clock::now() - then).count();
}

// The newest of a stream. The scene and the frame are null until they come, and fit each other.
struct FeedState {
  struct Arrival {
    std::shared_ptr<const proto::StreamFrame> frame;
    // When it would have come, if frames came evenly.
    Clock::time_point due;
  };

  std::shared_ptr<const proto::StreamScene> scene;
  std::shared_ptr<const proto::StreamFrame> frame;
  std::vector<Notice> notices;
  // When the last scene or frame came.
  Clock::time_point heard = Clock::now();
  // Frames a second, as they arrive; 0 until some have.
  double arrival_rate = 0;
  // Counts cuts and changes of the cast, so that one in a frame that was never drawn is still
  // noticed.
  int jumps = 0;
  // Why there is no connection; empty while there is one.
  std::string trouble;
  // The last half second since a cut, with `frame` last.
  std::vector<Arrival> recent;
  // Absent on the live capture.
  std::optional<v1::Playback> playback;
  // Rises with each note, mark or circle.
  int remarks = 0;
};

// An actor, a prop or a character that has not come back after a restart.
inline bool is_of_missing_cast(const Notice& notice) { return notice.kind.starts_with("cast_"); }

// Whether it has a posed character, at or after this time of the stream.
bool is_posed_by(const proto::StreamFrame& frame, double time_s);

// Follows a server on a thread of its own, and connects again whenever the stream is lost.
class StreamFeed {
 public:
  // With `hold_at_s`, it stops at the first frame that is posed by then.
  explicit StreamFeed(proto::ServerLink address, std::optional<double> hold_at_s = std::nullopt);

  FeedState state() const;
  // For a playback of one's own. Those that come faster than they are sent are merged.
  void steer(const v1::Steer& steer);

 private:
  void run(const std::stop_token& stop);
  // Returns when it is stopped or holds, and throws when the stream is lost.
  void follow(const std::stop_token& stop);
  void take_scene();
  void take_frame(proto::StreamFrame frame);
  void take_news(const v1::Update& update);
  // So that a playback goes on from where it was lost.
  std::string query() const;

  proto::ServerLink address_;
  std::optional<double> hold_at_s_;
  mutable std::mutex mutex_;
  FeedState state_;
  std::optional<v1::Steer> steer_;
  // It waits for its first frame, so that the picture does not blink.
  std::shared_ptr<const proto::StreamScene> next_scene_;
  std::jthread thread_;
};

}  // namespace sinew::client
