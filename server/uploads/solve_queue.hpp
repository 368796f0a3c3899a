#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <thread>

#include "server/uploads/solve_job.hpp"

namespace sinew::server {

// Runs jobs one at a time, in the order in which they came. Any thread may call it.
class SolveQueue {
 public:
  struct Entry;
  using Ticket = std::shared_ptr<Entry>;

  SolveQueue() = default;
  // Ends the job that is running.
  ~SolveQueue();
  SolveQueue(const SolveQueue&) = delete;
  SolveQueue& operator=(const SolveQueue&) = delete;

  // `finish` is called on the queue's thread before a job counts as done. If it throws, the job has
  // failed.
  Ticket add(SolveJob job, std::function<void()> finish = [] {});
  // Its state, its progress, and in the end its verdict and its files.
  v1::Upload news_of(const Ticket& ticket) const;
  // When this returns, the job's process has ended and `finish` is not running.
  void cancel(const Ticket& ticket);

 private:
  void work(const std::stop_token& stop);
  v1::Upload run(Entry& entry);

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  // The first may be running.
  std::deque<Ticket> entries_;
  // It starts with the first job.
  std::jthread thread_;
};

}  // namespace sinew::server
