#pragma once

#include "server/stream/packet.hpp"
#include "sinew/v1/watch.pb.h"

namespace sinew::server {

// Where a playback is at any time. Times are by the steady clock.
class Transport {
 public:
  Transport();
  // One that was in this state then.
  Transport(v1::Playback state, double time_s) : state_(std::move(state)), since_s_(time_s) {}

  // Its frame is that of the last change.
  const v1::Playback& state() const { return state_; }
  // Counts on through the laps of a loop. It stands still until the take's length is known.
  double unwrapped_frame(double now_s) const;
  // Paused, if it has run to an end.
  v1::Playback at(double now_s) const;
  SharedPacket packet_at(double now_s, const std::string& error = {}) const;

  // Throws std::invalid_argument, and then nothing has changed.
  void steer(const v1::Steer& steer, double now_s);
  // It has stood still for that long.
  void wait(double seconds) { since_s_ += seconds; }
  void set_length(std::uint32_t frames, double rate, double now_s);

 private:
  v1::Playback state_;
  double since_s_ = 0;
};

}  // namespace sinew::server
