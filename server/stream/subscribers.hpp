#pragma once

#include <atomic>
#include <set>

#include "server/stream/viewer.hpp"

namespace sinew::server {

// Everyone who has a WebSocket open. For the network's thread, but for viewer_count().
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

 private:
  void wake_all();
  void wake_some();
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
  // How many viewers are still to be woken, going round from `next_to_wake_`.
  std::size_t to_wake_ = 0;
  std::size_t next_to_wake_ = 0;
  std::uint64_t rounds_ = 0;
  bool checking_ = false;
};

}  // namespace sinew::server
