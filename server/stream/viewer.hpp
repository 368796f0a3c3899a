#pragma once

#include "proto/skip_policy.hpp"
#include "server/fresh_queue.hpp"
#include "server/stream/player.hpp"
#include "server/stream/send_window.hpp"
#include "sinew/v1/control.pb.h"

namespace sinew::server {

struct Credentials {
  Peer& peer;
  std::string token;
  v1::Access access;
};

// A WebSocket that a token let in.
class Subscriber : public Conversation {
 public:
  explicit Subscriber(Credentials ticket) : ticket_(std::move(ticket)) {}

  Peer& peer() const { return ticket_.peer; }
  const std::string& token() const { return ticket_.token; }
  const v1::Access& access() const { return ticket_.access; }
  void set_access(v1::Access access) { ticket_.access = std::move(access); }

 private:
  Credentials ticket_;
};

// What /v1/watch is asked for.
struct ViewerRequest {
  enum class Source : std::uint8_t { kLive, kOwnPlayback, kSharedReview };

  Source source = Source::kLive;
  bool json = false;
  bool skins = false;
  bool markers = true;
  // 0 for every frame.
  double rate = 0;
  v1::Steer steer;
};

// Throws an HttpError for what is wrong or not allowed.
ViewerRequest wishes_of(const HttpRequest& request, const v1::Access& access);

// One client of /v1/watch. It holds only the newest of what it has not yet been sent.
class Viewer final : public Subscriber {
 public:
  Viewer(const Credentials& ticket, ViewerRequest wishes, WebServer& web, ExcerptCache& cache);

  // It sends what waits in each turn, and asks for a turn through this whenever it has something.
  std::function<void()> ask_for_turn;
  bool awaits_turn = false;
  void take_turn();

  bool watches_live() const { return !player_; }

  void offer(const ShownFrame& shown, bool insists = false);
  void hear(Topic topic, const SharedPacket& packet);
  // Has a heartbeat sent, if nothing was since the last call.
  void keep_alive();
  // Follows a change in what its token allows. `review` is the shared review's topic, or null.
  void reconsider(const SharedPacket& review);

  std::optional<Dismissal> receive(std::string_view message, bool is_text) override;
  std::shared_ptr<const std::string> next() override;
  bool has_more() const override { return turn_frames_ > 0 && !waiting_.empty(); }
  std::optional<std::uint64_t> next_ping() override;
  void take_pong(std::uint64_t number) override;

 private:
  struct Waiting : ShownFrame {
    double queued_s = 0;
  };

  // Passes on its cut, if it has one.
  void drop(const ShownFrame& dropped);
  SharedPacket next_frame(double now_s);
  bool is_due(double time_s);
  void obey(const v1::ViewerMessage& message);
  void hear_remarks(const SharedPacket& packet);
  void hear_of_review(Packet& review);
  void follow(Packet& review);
  std::shared_ptr<const std::string> form_of(const SharedPacket& packet, bool lean) const;

  ViewerRequest wishes_;
  std::shared_ptr<Player> player_;
  FreshQueue<Waiting> waiting_;
  // Both are for the live capture.
  SendWindow window_;
  proto::SkipPolicy skipping_;
  // A frame with a cut was skipped.
  bool owes_cut_ = false;
  double next_due_s_ = 0;
  SharedPacket scene_sent_;
  // Each is null once it is sent.
  SharedPacket status_, remarks_, review_, playback_, heartbeat_;
  // What it was last told, of those that are filtered for it.
  std::size_t remarks_hash_ = 0;
  std::string reviewed_take_;
  // How many more frames it may send in this turn.
  std::size_t turn_frames_ = 0;
  bool was_silent_ = false;
  double second_end_s_ = 0;
  int messages_ = 0;
};

}  // namespace sinew::server
