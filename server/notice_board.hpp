#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "proto/stream.hpp"
#include "server/fresh_queue.hpp"

namespace sinew::server {

// Gathers notices from any thread, and keeps those that are not over.
class NoticeBoard {
 public:
  // It does not log, so a terminal that is stuck cannot hold up the caller.
  void post(std::span<const Notice> notices);

  // Logs what was posted, and returns all that stands if that has changed. For one thread.
  // `hear` is given each too.
  std::optional<proto::StreamStatus> review(const std::function<void(const Notice&)>& hear = {});

 private:
  static constexpr std::size_t kMostWaiting = 4096;
  static constexpr std::size_t kMostStanding = 256;

  std::mutex mutex_;
  FreshQueue<Notice> waiting_{kMostWaiting};
  proto::StreamStatus standing_;
};

}  // namespace sinew::server
