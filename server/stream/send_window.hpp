#pragma once

#include <cstdint>
#include <deque>
#include <optional>

namespace sinew::server {

// Limits the frames on their way to a client to what it has lately read in a short time, as frames
// in sockets and proxies cannot be replaced by newer ones. A WebSocket client answers a ping once
// it has read all that came before, so pings count what it has read. One that answers none is not
// limited. Times are by the steady clock.
class SendWindow {
 public:
  bool is_open() const { return !shortest_trip_s_ || sent_ - read_ < size_; }
  void count_frame();

  // The number for a ping, if one should be sent before the next message.
  std::optional<std::uint64_t> next_ping(double now_s);
  // `line_trip_s` is TCP's own estimate of the round trip. A slow reader gets a smaller window.
  void take_pong(std::uint64_t number, double now_s, double line_trip_s, bool is_slow);

 private:
  // At this time, this many frames had been sent, or read.
  struct Count {
    double time_s = 0;
    std::uint64_t frames = 0;
  };

  std::uint64_t sent_ = 0;
  std::uint64_t read_ = 0;
  std::uint64_t size_ = 1;
  std::optional<std::uint64_t> pinged_;
  double pinged_s_ = 0;
  // Since the client last had read everything.
  bool was_full_ = false;
  // Absent until the first pong.
  std::optional<double> shortest_trip_s_;
  // Pings that are not answered yet; and for each recent pong, what was read before it.
  std::deque<Count> pings_, pongs_;
};

}  // namespace sinew::server
