#include "server/stream/send_window.hpp"

#include <algorithm>

namespace sinew::server {
namespace {

// The window holds what the client reads in two round trips and this long.
constexpr double kWindowSlackS = 0.25;
constexpr double kSlowWindowSlackS = 0.05;
// A ping for every frame would double the work for a large audience.
constexpr double kPingEveryS = 0.1;
// Longer trips are more likely a queue that the frames themselves made.
constexpr double kLongestTripS = 0.5;
constexpr double kLongestLineTripS = 0.2;

}  // namespace

void SendWindow::count_frame() {
  ++sent_;
  was_full_ = was_full_ || !is_open();
}

std::optional<std::uint64_t> SendWindow::next_ping(double now_s) {
  if (pinged_) {
    const std::uint64_t uncounted = sent_ - *pinged_;
    const bool is_due = !is_open() || 2 * uncounted >= size_ || now_s > pinged_s_ + kPingEveryS;
    if (!shortest_trip_s_ || uncounted == 0 || !is_due) return std::nullopt;
  }
  pinged_s_ = now_s;
  pings_.push_back({now_s, sent_});
  return pinged_ = sent_;
}

void SendWindow::take_pong(std::uint64_t number, double now_s, double line_trip_s, bool is_slow) {
  // A client may answer only the last of several pings, and may send pongs of its own.
  const auto ping = std::ranges::find(pings_, number, &Count::frames);
  if (ping == pings_.end()) return;
  shortest_trip_s_ = std::min(shortest_trip_s_.value_or(kLongestTripS), now_s - ping->time_s);
  pings_.erase(pings_.begin(), std::next(ping));
  pongs_.push_back({now_s, read_});
  read_ = number;

  const double trip_s = std::max(*shortest_trip_s_, std::min(line_trip_s, kLongestLineTripS));
  const double span_s = 2 * trip_s + (is_slow ? kSlowWindowSlackS : kWindowSlackS);
  while (pongs_.front().time_s < now_s - span_s) pongs_.pop_front();
  size_ = std::max<std::uint64_t>(read_ - pongs_.front().frames, 1);
  // A client that now and then reads all that waits could have read more.
  if (read_ == sent_ && was_full_) size_ *= 2;
  if (read_ == sent_) was_full_ = false;
}

}  // namespace sinew::server
