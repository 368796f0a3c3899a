#include "server/pipeline_thread.hpp"

namespace sinew::server {
namespace {

bool& cut_of(pipeline::InputFrame& input) {
  return std::visit([](auto& frame) -> bool& { return frame.stamp.cut; }, input);
}

}  // namespace

PipelineThread::PipelineThread(std::size_t backlog, Work work)
    : work_(std::move(work)),
      queue_(backlog),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

std::size_t PipelineThread::push(pipeline::InputFrame frame, Clock::time_point captured) {
  std::size_t waiting = 0;
  {
    const std::scoped_lock lock(mutex_);
    if (std::optional<Arrival> lost = queue_.push({std::move(frame), captured})) {
      ++dropped_;
      // The stages must hear of a jump even when its frame is dropped.
      if (cut_of(lost->frame)) cut_of(queue_.oldest().frame) = true;
    }
    waiting = queue_.size();
  }
  arrived_.notify_one();
  return waiting;
}

void PipelineThread::drain() const {
  for (int wait = 0; wait < 250; ++wait) {
    if (const std::scoped_lock lock(mutex_); queue_.empty() || failure_) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

std::size_t PipelineThread::frames_dropped() const {
  const std::scoped_lock lock(mutex_);
  return dropped_;
}

void PipelineThread::rethrow_failure() const {
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

void PipelineThread::run(const std::stop_token& stop) {
  try {
    while (!stop.stop_requested()) {
      std::unique_lock lock(mutex_);
      if (!arrived_.wait(lock, stop, [this] { return !queue_.empty(); })) return;
      const Arrival arrival = queue_.pop();
      lock.unlock();
      work_(arrival.frame, arrival.captured);
    }
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    failure_ = std::current_exception();
  }
}

}  // namespace sinew::server
