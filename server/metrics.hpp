#pragma once

#include <memory>
#include <span>
#include <string>

#include "pipeline/live/live_pipeline.hpp"

namespace sinew::server {

// What /metrics says, in Prometheus's format. Any thread may call it.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  // Before any frame is counted.
  void add_capture(const Rig& rig);

  void count_input(const pipeline::InputFrame& input);
  void count_frame(const pipeline::LiveFrame& frame, double latency_s);
  void count_relayed_frame();
  void set_frames_dropped(std::size_t count);
  void set_recorder(bool recording, std::size_t waiting_bytes, std::size_t frames_lost);
  // All that stand.
  void set_notices(std::span<const Notice> notices);
  void set_viewers(std::size_t count);

  std::string text();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sinew::server
