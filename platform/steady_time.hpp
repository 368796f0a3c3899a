#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stop_token>

namespace sinew::platform {

// The clock of live images: CLOCK_MONOTONIC, which V4L2 stamps them by too.
inline double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline std::chrono::steady_clock::time_point steady_time(double seconds) {
  return std::chrono::steady_clock::time_point(
      std::chrono::round<std::chrono::nanoseconds>(std::chrono::duration<double>(seconds)));
}

// Wakes early to stop.
inline void sleep_until_steady(double seconds, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_until(lock, stop, steady_time(seconds), [] { return false; });
}

}  // namespace sinew::platform
