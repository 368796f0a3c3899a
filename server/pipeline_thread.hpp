#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "server/fresh_queue.hpp"
#include "server/inputs/input.hpp"

namespace sinew::server {

// The one thread that works on live frames, behind a queue in which the newest win.
class PipelineThread {
 public:
  // Takes a frame, and when it was captured.
  using Work = std::function<void(const pipeline::InputFrame&, Clock::time_point)>;

  PipelineThread(std::size_t backlog, Work work);

  // Never waits for the work, and any thread may call it. Gives how many frames now wait.
  std::size_t push(pipeline::InputFrame frame, Clock::time_point captured);

  // Waits a moment for the frames that are queued.
  void drain() const;

  std::size_t frames_dropped() const;

  // Work that throws ends the thread. This throws the same again.
  void rethrow_failure() const;

 private:
  struct Arrival {
    pipeline::InputFrame frame;
    Clock::time_point captured;
  };

  void run(const std::stop_token& stop);

  Work work_;
  mutable std::mutex mutex_;
  std::condition_variable_any arrived_;
  FreshQueue<Arrival> queue_;
  std::size_t dropped_ = 0;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace sinew::server
