#include "server/uploads/solve_queue.hpp"

#include <fmt/format.h>

#include <csignal>

#include "formats/text/redact.hpp"
#include "platform/glib/child_process.hpp"
#include "platform/text.hpp"
#include "proto/messages.hpp"

namespace sinew::server {
namespace {

v1::Upload failure_of(const std::string& cause) {
  v1::Upload news;
  news.set_state("failed");
  news.set_error(platform::as_utf8(cause));
  return news;
}

std::string cause_of_end(int signal) {
  if (signal == SIGALRM)
    return fmt::format("it took over {} minutes; use the `sinew` command", kSolveJobSeconds / 60);
  if (signal == SIGXFSZ)
    return fmt::format("a result would be over {} GB", kSolveJobFileBytes / 1'000'000'000);
  return fmt::format("its process ended without a result, by signal {}", signal);
}

}  // namespace

struct SolveQueue::Entry {
  SolveJob job;
  std::function<void()> finish;
  v1::Upload news;
  bool is_running = false;
  bool is_cancelled = false;
  // Only while it runs.
  std::shared_ptr<platform::ChildProcess> process;
};

SolveQueue::~SolveQueue() {
  thread_.request_stop();
  std::unique_lock lock(mutex_);
  const Ticket first = entries_.empty() ? nullptr : entries_.front();
  lock.unlock();
  if (first) cancel(first);
}

SolveQueue::Ticket SolveQueue::add(SolveJob job, std::function<void()> finish) {
  auto ticket = std::make_shared<Entry>(std::move(job), std::move(finish));
  ticket->news.set_state("waiting");
  const std::scoped_lock lock(mutex_);
  entries_.push_back(ticket);
  if (!thread_.joinable())
    thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
  changed_.notify_all();
  return ticket;
}

v1::Upload SolveQueue::news_of(const Ticket& ticket) const {
  const std::scoped_lock lock(mutex_);
  return ticket->news;
}

void SolveQueue::cancel(const Ticket& ticket) {
  std::unique_lock lock(mutex_);
  ticket->is_cancelled = true;
  if (ticket->process) ticket->process->kill();
  changed_.wait(lock, [&] { return !ticket->is_running; });
  std::erase(entries_, ticket);
}

v1::Upload SolveQueue::run(Entry& entry) {
  const auto process = std::make_shared<platform::ChildProcess>(
      command_for(entry.job), platform::ChildProcess::Streams::kPiped);
  std::unique_lock lock(mutex_);
  entry.process = process;
  if (entry.is_cancelled) process->kill();
  lock.unlock();
  v1::Upload news;
  while (const std::optional<std::string> line = process->read_line()) {
    news.Clear();
    proto::parse_json(*line, news);
    const std::scoped_lock told(mutex_);
    if (news.state() == "working") entry.news = news;
  }
  const int signal = process->wait();
  if (news.state() != "done" && news.state() != "failed") return failure_of(cause_of_end(signal));
  if (news.state() == "done") entry.finish();
  return news;
}

void SolveQueue::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !entries_.empty(); }) && !stop.stop_requested()) {
    const Ticket entry = entries_.front();
    entry->is_running = true;
    lock.unlock();
    v1::Upload news;
    try {
      news = run(*entry);
    } catch (const std::exception& error) {
      news = failure_of(formats::without_places(error.what()));
    }
    lock.lock();
    entry->news = std::move(news);
    entry->is_running = false;
    entry->process.reset();
    std::erase(entries_, entry);
    changed_.notify_all();
  }
}

}  // namespace sinew::server
