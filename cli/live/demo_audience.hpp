#pragma once

#include <array>
#include <atomic>
#include <optional>

#include "client/watch_client.hpp"
#include "pipeline/simulation/simulated_capture.hpp"
#include "proto/stream.hpp"
#include "report/report.hpp"
#include "server/inputs/input.hpp"

namespace sinew::cli {

// When the latest frames were captured. One thread may write while another reads.
class CaptureLog {
 public:
  // The same frames, each noted here on its way. This object must outlive the result.
  std::unique_ptr<server::Input> tap(std::unique_ptr<server::Input> cameras);

  server::Clock::time_point captured(std::int64_t index) const {
    return times_[index % times_.size()];
  }

 private:
  class Tap;

  std::array<std::atomic<server::Clock::time_point>, 4096> times_{};
};

// Watches the demo over a WebSocket as any viewer does, and judges what arrives.
class DemoAudience {
 public:
  DemoAudience(const proto::Address& server, const pipeline::SimulatedCapture& capture,
               const CaptureLog& log)
      : client_(server), capture_(&capture), log_(&log) {}

  // Takes in the next message. It waits a fifth of a second at most.
  void watch();

  // Throws if the performer was never tracked.
  report::Json figures() const;

 private:
  void judge(const proto::StreamFrame& frame, server::Clock::time_point received);

  client::WatchClient client_;
  const pipeline::SimulatedCapture* capture_;
  const CaptureLog* log_;
  proto::StreamDecoder decoder_;
  std::optional<pipeline::TruthScore> scorecard_;
  double smoothing_delay_s_ = 0;
  std::size_t frames_ = 0;
  server::Clock::time_point first_captured_;
  server::Clock::time_point last_captured_;
  // Of the latest frames.
  std::vector<float> latencies_s_;
};

}  // namespace sinew::cli
