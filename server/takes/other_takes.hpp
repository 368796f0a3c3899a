#pragma once

#include <filesystem>
#include <map>
#include <mutex>

#include "server/uploads/solve_queue.hpp"
#include "sinew/v1/takes.pb.h"

namespace sinew::server {

// The C3D files and other takes in a server's folder. Each is solved when it is first played, and
// again when it or its corrections have changed; its notes are kept. Any thread may call it.
class OtherTakes {
 public:
  OtherTakes(std::filesystem::path folder, SolveQueue& queue)
      : folder_(std::move(folder)), queue_(queue) {}
  ~OtherTakes();
  OtherTakes(const OtherTakes&) = delete;
  OtherTakes& operator=(const OtherTakes&) = delete;

  // Of one that has no take file yet.
  v1::TakeInfo unsolved_info(const std::string& name) const;

  // Does nothing for a take that is ready to play. Else it throws an HttpError: of 503 with the
  // progress, or of 422 with why it cannot be solved.
  void require_solved(const std::string& name);

 private:
  struct Attempt {
    // Of the take and its corrections, when it began.
    std::filesystem::file_time_type written;
    SolveQueue::Ticket ticket;
  };

  double started_unix_s(const std::string& name) const;
  SolveQueue::Ticket start(const std::string& name);

  std::filesystem::path folder_;
  SolveQueue& queue_;
  std::mutex mutex_;
  std::map<std::string, Attempt> attempts_;
};

}  // namespace sinew::server
