#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "proto/skip_policy.hpp"
#include "sinew/v1/watch.pb.h"

namespace sinew::client {

// Updates that have come from a server, and wait for a consumer that may be slow. Times are by a
// steady clock.
class WatchBacklog {
 public:
  enum class Mode : std::uint8_t {
    // Old frames are skipped, and the time that a frame waited is added to its latency.
    kLive,
    // Old frames are skipped.
    kPlayback,
    kWhole,
  };

  explicit WatchBacklog(Mode mode) : mode_(mode) {}

  // To be called at least a few times a second while the socket is read. After a longer pause, the
  // frames that come at once have waited in the socket, and are dropped.
  void note_listening(double now_s);
  void push(const std::string& message, double now_s);

  bool empty() const { return waiting_.empty(); }
  std::string pop(double now_s);

 private:
  struct Waiting {
    std::string message;
    v1::Update::KindCase kind = v1::Update::KIND_NOT_SET;
    bool cut = false;
    double queued_s = 0;
  };

  // Keeps the newest of each kind.
  void skip();

  Mode mode_;
  std::deque<Waiting> waiting_;
  proto::SkipPolicy skipping_;
  // A frame with a cut was dropped.
  bool owes_cut_ = false;
  std::optional<double> listened_s_;
  double stale_until_s_ = 0;
};

}  // namespace sinew::client
