#include "client/watch_backlog.hpp"

#include <algorithm>
#include <set>

#include "proto/messages.hpp"

namespace sinew::client {
namespace {

// As when the program was suspended, or its terminal held it up.
constexpr double kLongestPauseS = 0.5;
constexpr double kTimeToEmptySocketS = 0.05;
// Bounds the memory for a consumer that has stopped.
constexpr std::size_t kMostWaitingUpdates = 4096;

}  // namespace

void WatchBacklog::note_listening(double now_s) {
  if (now_s - listened_s_.value_or(now_s) > kLongestPauseS)
    stale_until_s_ = now_s + kTimeToEmptySocketS;
  listened_s_ = now_s;
}

void WatchBacklog::push(const std::string& message, double now_s) {
  v1::Update update;
  // Whoever decodes a damaged message says so.
  if (!proto::parse_bytes(message, update)) update.Clear();
  if (mode_ == Mode::kLive && update.has_frame() && now_s < stale_until_s_) {
    owes_cut_ = owes_cut_ || update.frame().cut();
    return;
  }
  waiting_.push_back({message, update.kind_case(), update.frame().cut(), now_s});
  if (mode_ != Mode::kWhole && waiting_.size() > kMostWaitingUpdates) skip();
}

void WatchBacklog::skip() {
  std::deque<Waiting> kept;
  std::set<v1::Update::KindCase> superseded;
  for (; !waiting_.empty(); waiting_.pop_back()) {
    Waiting& update = waiting_.back();
    // A frame cannot be read with a later scene.
    if (update.kind == v1::Update::kScene) superseded.insert(v1::Update::kFrame);
    if (superseded.insert(update.kind).second) {
      kept.push_front(std::move(update));
    } else if (update.cut) {
      owes_cut_ = true;
    }
  }
  waiting_ = std::move(kept);
}

std::string WatchBacklog::pop(double now_s) {
  if (mode_ != Mode::kWhole && skipping_.should_skip(waiting_.front().queued_s, now_s)) skip();
  Waiting next = std::move(waiting_.front());
  waiting_.pop_front();
  if (next.kind != v1::Update::kFrame) return std::move(next.message);
  v1::Update update;
  proto::parse_bytes(next.message, update);
  v1::Frame& frame = *update.mutable_frame();
  if (std::exchange(owes_cut_, false)) frame.set_cut(true);
  if (mode_ == Mode::kLive) frame.set_latency_s(frame.latency_s() + (now_s - next.queued_s));
  return update.SerializeAsString();
}

}  // namespace sinew::client
