#pragma once

#include <atomic>
#include <deque>
#include <set>

#include "server/stream/viewer.hpp"

namespace sinew::server {

// Everyone who has a WebSocket open. For the network's thread, but for the last two calls.
class Subscribers {
 public:
  // Both must last until it is no longer called.
  Subscribers(WebServer& web, const Responder& routes)
      : web_(web), routes_(routes), cache_(web, routes) {}

  // From now on it sends away those whose tokens end, and keeps quiet connections alive.
  void start_rounds();

  std::shared_ptr<Conversation> seat(const Credentials& ticket, const ViewerRequest& wishes);
  void add(const std::shared_ptr<Subscriber>& guest) { guests_.push_back(guest); }

  void post(Topic topic, const SharedPacket& packet);
  void show(const ShownFrame& shown);

  std::size_t viewer_count() const { return viewer_count_; }
  // The stages are falling behind, so for a while viewers leave them more of the processor.
  void ease_off();

 private:
  void wake_all();
  void enqueue(const std::shared_ptr<Viewer>& viewer);
  void give_turns();
  void check_tokens();
  // With what /v1/access gave for each token.
  void apply_tokens(const std::map<std::string, HttpAnswer>& answers);

  WebServer& web_;
  const Responder& routes_;
  ExcerptCache cache_;
  std::array<SharedPacket, kTopicCount> topics_;
  std::vector<std::weak_ptr<Subscriber>> guests_;
  std::vector<std::weak_ptr<Viewer>> viewers_;
  std::atomic<std::size_t> viewer_count_ = 0;
  // Those that have something to send, in the order of their turns.
  std::deque<std::weak_ptr<Viewer>> queue_;
  bool are_turns_planned_ = false;
  std::atomic<double> eases_off_until_s_ = 0;
  std::uint64_t rounds_ = 0;
  bool checking_ = false;
};

}  // namespace sinew::server
