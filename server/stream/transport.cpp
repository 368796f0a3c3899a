#include "server/stream/transport.hpp"
#include "platform/text.hpp"

#include <algorithm>
#include <cmath>

namespace sinew::server {

Transport::Transport() { state_.set_speed(1); }

double Transport::unwrapped_frame(double now_s) const {
  if (state_.frames() == 0) return state_.frame();
  const double pace = state_.paused() ? 0 : state_.rate() * state_.speed();
  const double frame = state_.frame() + (now_s - since_s_) * pace;
  return state_.loop() ? frame : std::clamp(frame, 0.0, state_.frames() - 1.0);
}

v1::Playback Transport::at(double now_s) const {
  v1::Playback now = state_;
  if (state_.frames() == 0) return now;
  const double frame = unwrapped_frame(now_s);
  now.set_frame(frame - state_.frames() * std::floor(frame / state_.frames()));
  const double end = state_.speed() > 0 ? state_.frames() - 1 : 0;
  if (!state_.loop() && frame == end) now.set_paused(true);
  return now;
}

SharedPacket Transport::packet_at(double now_s, const std::string& error) const {
  v1::Update update;
  *update.mutable_playback() = at(now_s);
  update.mutable_playback()->set_error(platform::as_utf8(error));
  return std::make_shared<Packet>(update.SerializeAsString(), now_s);
}

void Transport::steer(const v1::Steer& steer, double now_s) {
  if (steer.has_speed() && !(std::abs(steer.speed()) >= 0.01 && std::abs(steer.speed()) <= 16)) {
    throw std::invalid_argument("the speed is from 0.01 to 16, or from -0.01 to -16");
  }
  if (!(steer.frame() >= 0 && steer.frame() <= 4e9)) {
    throw std::invalid_argument("a take's frames count from 0");
  }
  state_ = at(now_s);
  since_s_ = now_s;
  if (steer.has_take()) {
    state_.set_take(steer.take());
    state_.clear_frames();
    state_.clear_frame();
    state_.clear_paused();
  }
  if (steer.has_character()) state_.set_character(steer.character());
  if (steer.has_frame()) state_.set_frame(steer.frame());
  if (steer.has_speed()) state_.set_speed(steer.speed());
  if (steer.has_paused()) state_.set_paused(steer.paused());
  if (steer.has_loop()) state_.set_loop(steer.loop());
  if (state_.frames() > 0) state_.set_frame(std::min(state_.frame(), state_.frames() - 1.0));
}

void Transport::set_length(std::uint32_t frames, double rate, double now_s) {
  state_ = at(now_s);
  since_s_ = now_s;
  state_.set_frames(frames);
  state_.set_rate(rate);
  state_.set_frame(std::min(state_.frame(), std::max(frames - 1.0, 0.0)));
}

}  // namespace sinew::server
