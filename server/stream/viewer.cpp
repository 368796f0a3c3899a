#include "server/stream/viewer.hpp"

#include "platform/text.hpp"
#include "proto/messages.hpp"
#include "server/access/access.hpp"

namespace sinew::server {
namespace {

// A tenth of a second at 120 Hz. Less drops frames whenever a thread is scheduled late.
constexpr std::size_t kPlaybackBacklog = 12;
// Live frames are dropped by their age, which at 240 Hz comes before this.
constexpr std::size_t kLiveBacklog = 128;
constexpr std::size_t kMostFramesInTurn = 8;
constexpr double kHighestViewerRate = 10000;
constexpr int kMostViewerMessagesASecond = 240;

v1::Steer steer_in_query(const HttpRequest& request) {
  v1::Steer steer;
  if (const auto take = request.query("take")) steer.set_take(platform::as_utf8(*take));
  if (const auto character = request.query("character"))
    steer.set_character(platform::as_utf8(*character));
  if (const auto frame = number_in_query(request, "frame", 0, 4e9)) steer.set_frame(*frame);
  if (const auto speed = number_in_query(request, "speed", -16, 16)) steer.set_speed(*speed);
  if (const auto paused = flag_in_query(request, "paused")) steer.set_paused(*paused);
  if (const auto loop = flag_in_query(request, "loop")) steer.set_loop(*loop);
  Transport().steer(steer, 0);
  return steer;
}

}  // namespace

ViewerRequest wishes_of(const HttpRequest& request, const v1::Access& access) {
  require_right(access, kWatchRight);
  ViewerRequest wishes{.json = wants_json(request, false),
                       .skins = flag_in_query(request, "skins").value_or(false),
                       .markers = flag_in_query(request, "markers").value_or(true),
                       .rate = number_in_query(request, "rate", 0, kHighestViewerRate).value_or(0),
                       .steer = steer_in_query(request)};
  if (flag_in_query(request, "review").value_or(false)) {
    wishes.source = ViewerRequest::Source::kSharedReview;
  } else if (wishes.steer.has_take()) {
    wishes.steer.set_take(present_name(access, wishes.steer.take()));
    require_take(access, wishes.steer.take());
    wishes.source = ViewerRequest::Source::kOwnPlayback;
  } else {
    require_live(access);
  }
  return wishes;
}

Viewer::Viewer(const Credentials& ticket, ViewerRequest wishes, WebServer& web, ExcerptCache& cache)
    : Subscriber(ticket),
      wishes_(std::move(wishes)),
      waiting_(wishes_.source == ViewerRequest::Source::kLive ? kLiveBacklog : kPlaybackBacklog) {
  if (wishes_.source == ViewerRequest::Source::kLive) return;
  const auto show = [this](const ShownFrame& shown, bool insists) { offer(shown, insists); };
  const auto tell = [this](SharedPacket playback) {
    playback_ = std::move(playback);
    peer().wake();
  };
  player_ = std::make_shared<Player>(web, cache, token(),
                                     Player::Screen{show, tell, [this] { return wishes_.rate; }});
  if (wishes_.source == ViewerRequest::Source::kOwnPlayback) {
    player_->steer(wishes_.steer);
  } else {
    player_->follow({});
  }
}

bool Viewer::is_due(double time_s) {
  if (wishes_.rate == 0) return true;
  const double period_s = 1 / wishes_.rate;
  // Rounding must not make 60 of 120 Hz uneven. Far behind, the source has started anew.
  if (time_s < next_due_s_ - 1e-6 && time_s > next_due_s_ - 2 * period_s) return false;
  next_due_s_ = (std::abs(time_s - next_due_s_) < period_s ? next_due_s_ : time_s) + period_s;
  return true;
}

void Viewer::offer(const ShownFrame& shown, bool insists) {
  if (shown.frame.packet && !is_due(shown.frame.time_s) && !insists) {
    owes_cut_ = owes_cut_ || shown.frame.cut;
    return;
  }
  ShownFrame kept = shown;
  if (kept.frame.packet && std::exchange(owes_cut_, false)) {
    kept.frame = {kept.frame.packet->with_cut(), 0, true};
  }
  if (const auto dropped = waiting_.push({std::move(kept), platform::steady_seconds()}))
    drop(*dropped);
  if (ask_for_turn) ask_for_turn();
}

void Viewer::take_turn() {
  awaits_turn = false;
  turn_frames_ = std::clamp<std::size_t>(waiting_.size(), 1, kMostFramesInTurn);
  peer().wake();
}

void Viewer::drop(const ShownFrame& dropped) {
  FramePacket& oldest = waiting_.oldest().frame;
  if (!dropped.frame.cut || oldest.cut) return;
  // An entry with only a scene hands the cut on in its turn.
  oldest = {oldest.packet ? oldest.packet->with_cut() : nullptr, 0, true};
}

void Viewer::hear(Topic topic, const SharedPacket& packet) {
  const bool reviews = has_right(access(), kReviewRight) || has_right(access(), kOperateRight);
  if (topic == kSceneTopic && watches_live()) offer({packet});
  if (topic == kStatusTopic && watches_live()) {
    status_ = has_right(access(), kOperateRight) ? packet : packet->redacted();
  }
  if (topic == kRemarksTopic && reviews) hear_remarks(packet);
  if (topic == kReviewTopic && watches_live()) hear_of_review(*packet);
  if (topic == kReviewTopic && wishes_.source == ViewerRequest::Source::kSharedReview) {
    follow(*packet);
  }
}

void Viewer::hear_remarks(const SharedPacket& packet) {
  if (access().all_takes()) {
    remarks_ = packet;
    return;
  }
  v1::Update update;
  proto::parse_bytes(packet->whole(), update);
  auto& list = *update.mutable_remarks()->mutable_remarks();
  const auto is_others = [&](const v1::Remark& remark) {
    return std::ranges::count(access().takes_started_unix_s(), remark.take_started_unix_s()) == 0;
  };
  list.erase(std::ranges::remove_if(list, is_others).begin(), list.end());
  std::string bytes = update.SerializeAsString();
  const std::size_t hash = std::hash<std::string>()(bytes);
  if (std::exchange(remarks_hash_, hash) != hash && !list.empty())
    remarks_ = std::make_shared<Packet>(std::move(bytes));
}

void Viewer::hear_of_review(Packet& review) {
  v1::Update update;
  proto::parse_bytes(review.whole(), update);
  const std::string take =
      covers_take(access(), update.playback().take()) ? update.playback().take() : "";
  if (std::exchange(reviewed_take_, take) == take) return;
  update.mutable_review()->set_take(take);
  review_ = std::make_shared<Packet>(update.SerializeAsString());
}

void Viewer::follow(Packet& review) {
  v1::Update update;
  if (!proto::parse_bytes(review.whole(), update)) return;
  const v1::Playback& state = update.playback();
  if (state.take().empty() || covers_take(access(), state.take())) {
    player_->follow({state, review.made_s()});
    return;
  }
  player_->follow({});
  player_->tell("The token is not for the take that is being reviewed.");
}

void Viewer::reconsider(const SharedPacket& review) {
  if (!has_right(access(), kWatchRight) || (watches_live() && !access().live())) {
    peer().dismiss({"the token is no longer for this"});
  } else if (review) {
    hear(kReviewTopic, review);
  }
}

void Viewer::keep_alive() {
  if (std::exchange(was_silent_, true)) heartbeat_ = std::make_shared<Packet>(std::string());
}

std::optional<Dismissal> Viewer::receive(std::string_view message, bool is_text) {
  if (const double now_s = platform::steady_seconds(); now_s > second_end_s_) {
    second_end_s_ = now_s + 1;
    messages_ = 0;
  }
  if (++messages_ > kMostViewerMessagesASecond) {
    return Dismissal{"the limit is " + std::to_string(kMostViewerMessagesASecond) +
                     " messages a second"};
  }
  try {
    v1::ViewerMessage parsed;
    if (is_text) {
      proto::parse_json(message, parsed);
    } else if (!proto::parse_bytes(message, parsed)) {
      return Dismissal{"this is no sinew.v1.ViewerMessage"};
    }
    obey(parsed);
  } catch (const std::exception& error) {
    if (!player_) return Dismissal{error.what()};
    player_->tell(error.what());
  }
  return std::nullopt;
}

void Viewer::obey(const v1::ViewerMessage& message) {
  if (!(message.rate() >= 0 && message.rate() <= kHighestViewerRate)) {
    throw std::invalid_argument("the rate is from 0 to 10000");
  }
  if (message.has_rate()) wishes_.rate = message.rate();
  if (message.has_markers()) wishes_.markers = message.markers();
  if (!message.has_steer()) return;
  if (wishes_.source != ViewerRequest::Source::kOwnPlayback) {
    throw std::invalid_argument("only a viewer that was opened with ?take= can steer");
  }
  v1::Steer steer = message.steer();
  if (steer.has_take()) {
    steer.set_take(present_name(access(), steer.take()));
    require_take(access(), steer.take());
  }
  player_->steer(steer);
}

std::shared_ptr<const std::string> Viewer::form_of(const SharedPacket& packet, bool lean) const {
  return {packet, &packet->form(lean, wishes_.json)};
}

std::optional<std::uint64_t> Viewer::next_ping() {
  return watches_live() ? window_.next_ping(platform::steady_seconds()) : std::nullopt;
}

void Viewer::take_pong(std::uint64_t number) {
  const double now_s = platform::steady_seconds();
  window_.take_pong(number, now_s, peer().round_trip_s(), skipping_.is_slow(now_s));
}

SharedPacket Viewer::next_frame(double now_s) {
  SharedPacket frame = waiting_.pop().frame.packet;
  if (!watches_live()) return frame;
  window_.count_frame();
  SharedPacket delayed = frame->delayed_until(now_s);
  return delayed ? delayed : frame;
}

std::shared_ptr<const std::string> Viewer::next() {
  const double now_s = platform::steady_seconds();
  if (watches_live() && window_.is_open() && waiting_.size() > 1 &&
      skipping_.should_skip(waiting_.oldest().queued_s, now_s)) {
    while (waiting_.size() > 1) drop(waiting_.pop());
  }
  while (!waiting_.empty() && waiting_.oldest().scene == scene_sent_ &&
         !waiting_.oldest().frame.packet) {
    const ShownFrame sent = waiting_.pop();
    if (waiting_.empty()) {
      owes_cut_ = owes_cut_ || sent.frame.cut;
    } else {
      drop(sent);
    }
  }
  const bool was_silent = std::exchange(was_silent_, false);
  if (!waiting_.empty() && waiting_.oldest().scene != scene_sent_) {
    return form_of(scene_sent_ = waiting_.oldest().scene, !wishes_.skins);
  }
  for (SharedPacket* news : {&status_, &playback_, &remarks_, &review_, &heartbeat_}) {
    if (*news) return form_of(std::exchange(*news, nullptr), false);
  }
  if (!waiting_.empty() && window_.is_open()) {
    if (turn_frames_ > 0) {
      --turn_frames_;
      return form_of(next_frame(now_s), !wishes_.markers);
    }
    ask_for_turn();
  }
  was_silent_ = was_silent;
  return nullptr;
}

}  // namespace sinew::server
