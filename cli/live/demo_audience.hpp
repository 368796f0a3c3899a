#pragma once

#include <array>
#include <atomic>
#include <optional>

#include "report/report.hpp"
#include "client/watch_client.hpp"
#include "pipeline/rehearsal.hpp"
#include "proto/stream.hpp"
#include "server/inputs/input.hpp"

namespace sinew::cli {

// When the latest frames were captured. One thread may write while another reads.
class CaptureLog {
 public:
  // The same frames, each noted here on its way. This object must outlive the result.
  std::unique_ptr<Input> tap(std::unique_ptr<Input> cameras);

  Clock::time_point captured(std::int64_t index) const { return times_[index % times_.size()]; }

 private:
  class Tap;

  std::array<std::atomic<Clock::time_point>, 4096> times_{};
};

// Watches the demo over a WebSocket as any viewer does, and judges what arrives.
class DemoAudience {
 public:
  DemoAudience(const Address& server, const Rehearsal& rehearsal, const CaptureLog& log)
      : client_(server), rehearsal_(&rehearsal), log_(&log) {}

  // Takes in the next message. It waits a fifth of a second at most.
  void watch();

  // Throws if the performer was never tracked.
  Json figures() const;

 private:
  void judge(const StreamFrame& frame, Clock::time_point received);

  WatchClient client_;
  const Rehearsal* rehearsal_;
  const CaptureLog* log_;
  StreamDecoder decoder_;
  std::optional<Scorecard> scorecard_;
  double smoothing_delay_s_ = 0;
  std::size_t frames_ = 0;
  Clock::time_point first_captured_;
  Clock::time_point last_captured_;
  // Of the latest frames.
  std::vector<float> latencies_s_;
};

}  // namespace sinew::cli
