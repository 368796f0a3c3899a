#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "proto/address.hpp"
#include "proto/stream.hpp"

namespace sinew::view {

using Clock = std::chrono::steady_clock;

// The newest of a stream. The scene and the frame are null until they come, and fit each other.
struct FeedState {
  std::shared_ptr<const StreamScene> scene;
  std::shared_ptr<const StreamFrame> frame;
  std::vector<Notice> notices;
  // When the last scene or frame came.
  Clock::time_point heard = Clock::now();
  // Frames a second, as they arrive; 0 until a second of them has.
  double arrival_rate = 0;
  // Counts scenes and cuts, so that one in a frame that was never drawn is still noticed.
  int jumps = 0;
  // Why there is no connection; empty while there is one.
  std::string trouble;
};

// Whether it has a posed character, at or after this time of the stream.
bool is_posed_by(const StreamFrame& frame, double time_s);

// Follows a server on a thread of its own, and connects again whenever the stream is lost.
class StreamFeed {
 public:
  // With `hold_at_s`, it stops at the first frame that is posed by then.
  explicit StreamFeed(ServerLink address, std::optional<double> hold_at_s = std::nullopt);

  FeedState state() const;

 private:
  void run(const std::stop_token& stop);
  // Returns when it is stopped or holds, and throws when the stream is lost.
  void follow(const std::stop_token& stop);

  ServerLink address_;
  std::optional<double> hold_at_s_;
  mutable std::mutex mutex_;
  FeedState state_;
  std::jthread thread_;
};

}  // namespace sinew::view
