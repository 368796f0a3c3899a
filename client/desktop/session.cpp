#include "client/desktop/session.hpp"

#include <fmt/core.h>

#include "client/control_client.hpp"
#include "platform/url.hpp"

namespace sinew::client {
namespace {

constexpr double kComplaintS = 8;
constexpr double kDocumentEveryS = 1;
constexpr double kShelfEveryS = 4;

std::string take_route(const std::string& take) {
  return "/v1/takes/" + platform::percent_encoded(take);
}

}  // namespace

Excerpt fetch_excerpt(const proto::ServerLink& server, const v1::Playback& playback,
                      std::size_t first, std::size_t count) {
  const std::string route = take_route(playback.take());
  const std::string character = platform::percent_encoded(playback.character());
  const auto message = fetch<v1::Excerpt>(
      server,
      fmt::format("{}/frames?first={}&count={}&character={}", route, first, count, character));
  Excerpt excerpt{playback.take()};
  proto::StreamDecoder decoder;
  std::shared_ptr<const proto::StreamScene> scene;
  for (int i = 0; i < std::min(message.frames_size(), message.scene_frames_size()); ++i) {
    if (i == 0 || message.scene_frames(i) != message.scene_frames(i - 1)) {
      scene = std::make_shared<proto::StreamScene>(decoder.decode(
          fetch<v1::Scene>(server, fmt::format("{}/scene?frame={}&skins=true&character={}", route,
                                               message.scene_frames(i), character))));
    }
    excerpt.frames.emplace_back(scene, decoder.decode(message.frames(i)));
  }
  return excerpt;
}

Session::Session(proto::ServerLink server, std::unique_ptr<PrivateServer> own,
                 std::optional<double> hold_at_s)
    : own_(std::move(own)),
      server_(std::move(server)),
      hold_at_s_(hold_at_s),
      access_(fetch<v1::Access>(server_, "/v1/access")),
      looks_(server_),
      media_(server_) {
  try {
    if (may("operate"))
      document_ = fetch<v1::Document>(server_, std::string(proto::kDocumentRoute));
  } catch (const Refused&) {
    document_.reset();
  }
  if (!document_) {
    follow(server_.query);
    return;
  }
  const double frame =
      std::min(hold_at_s.value_or(0) * document_->rate(), document_->frames() - 1.0);
  hold_at_s_.reset();
  follow(fmt::format("take={}&loop=true&frame={}&paused={}", document_->take(), std::round(frame),
                     hold_at_s.has_value()));
}

void Session::follow(const std::string& query) {
  proto::ServerLink link = server_;
  link.query = query;
  in_review_ = platform::query_value(query, "review") == "true";
  // One that is still connecting takes a moment to stop.
  std::thread([old = std::move(feed_)] {}).detach();
  feed_ = std::make_unique<StreamFeed>(link, hold_at_s_);
}

bool Session::may(std::string_view right) const {
  return std::ranges::count(access_.rights(), right) > 0;
}

std::string Session::complaint() const {
  return seconds_since(complained_) < kComplaintS ? complaint_ : "";
}

void Session::complain(const std::string& words) {
  if (!words.empty()) std::tie(complaint_, complained_) = std::pair(words, Clock::now());
}

void Session::play(const std::string& take) {
  follow(take.empty() ? "" : "loop=true&take=" + platform::percent_encoded(take));
}

void Session::join_review() { follow("review=true"); }

void Session::steer(const v1::Steer& steer) {
  if (!in_review_) {
    feed_->steer(steer);
    return;
  }
  if (commands_.empty() || !commands_.back().has_review()) commands_.emplace_back();
  commands_.back().mutable_review()->MergeFrom(steer);
}

void Session::seek(double frame) {
  if (!state_.playback) return;
  v1::Steer asked;
  asked.set_paused(true);
  asked.set_frame(
      std::clamp(std::round(frame), 0.0, std::max(state_.playback->frames() - 1.0, 0.0)));
  steer(asked);
}

void Session::change(v1::Change change) {
  if (!changes_.empty() && change.gesture() != 0 && changes_.back().gesture() == change.gesture())
    changes_.pop_back();
  changes_.push_back(std::move(change));
}

void Session::command(const v1::Command& command) { commands_.push_back(command); }

void Session::tend_document() {
  if (!document_) return;
  if (auto answer = document_task_.take()) {
    if (is_posting_ && answer->error().empty()) complaint_.clear();
    complain(answer->error());
    if (const int count = answer->exported_size(); count > 0)
      complain("Exported " + answer->exported(0) +
               (count > 1 ? fmt::format(" and {} more", count - 1) : ""));
    if (answer->take() != document_->take()) {
      v1::Steer again;
      again.set_take(answer->take());
      again.set_frame(std::min<double>(frame(), answer->frames() - 1.0));
      again.set_paused(state_.playback && state_.playback->paused());
      feed_->steer(again);
    }
    document_ = std::move(answer);
  }
  if (document_task_.is_busy()) return;
  is_posting_ = !changes_.empty();
  if (!is_posting_ && seconds_since(document_asked_) < kDocumentEveryS) return;
  const std::string body = is_posting_ ? proto::message_as_json(changes_.front()) : "";
  if (is_posting_) changes_.pop_front();
  document_task_.start([server = server_, body] {
    return fetch<v1::Document>(server, std::string(proto::kDocumentRoute), body);
  });
  document_asked_ = Clock::now();
}

void Session::tend_shelf() {
  if (auto shelf = take_list_task_.take()) {
    takes_ = std::move(shelf->takes);
    take_ = std::move(shelf->take);
    characters_.assign(shelf->characters.characters().begin(),
                       shelf->characters.characters().end());
  }
  const std::pair reason(state_.playback && !document_ ? state_.playback->take() : "",
                         state_.remarks);
  if (take_list_task_.is_busy() ||
      (reason == shelf_reason_ && seconds_since(shelf_asked_) < kShelfEveryS))
    return;
  shelf_reason_ = reason;
  shelf_asked_ = Clock::now();
  take_list_task_.start([server = server_, take = reason.first] {
    return TakeList{fetch<v1::TakeList>(server, "/v1/takes"),
                    take.empty() ? v1::TakeInfo() : fetch<v1::TakeInfo>(server, take_route(take)),
                    fetch<v1::CharacterList>(server, "/v1/characters")};
  });
}

void Session::tend_commands() {
  if (const auto answer = command_task_.take()) {
    complain(answer->error().empty() ? answer->warning() : answer->error());
    shelf_asked_ = {};
  }
  if (command_task_.is_busy() || commands_.empty()) return;
  command_task_.start(
      [server = server_, command = commands_.front()] { return send_command(server, command); });
  commands_.pop_front();
}

double Session::media_time(double frame) const {
  return state_.scene && state_.scene->rate > 0
             ? frame / state_.scene->rate - state_.scene->smoothing_delay_s
             : 0;
}

double Session::present_frame() const {
  constexpr double kLongestRunOnS = 0.1;
  const auto last = static_cast<double>(frame());
  if (!state_.playback || state_.playback->paused()) return last;
  return last + std::min(seconds_since(state_.heard), kLongestRunOnS) * state_.playback->rate() *
                    state_.playback->speed();
}

bool Session::is_loaded() const {
  const bool awaits_take = !document_ && state_.playback &&
                           take_.name() != state_.playback->take() && take_list_task_.is_busy();
  return !looks_.is_loading() && !media_.is_loading() && !awaits_take;
}

void Session::tend_media() {
  const std::string take = state_.playback ? state_.playback->take() : "";
  const double edition = take_.name() == take ? take_.media_edition() : 0;
  // Each state of an open file is a take of its own.
  media_.tend(take, document_ && !take.empty() ? 1 : edition);
  const bool plays = state_.playback && state_.frame && !state_.playback->paused() &&
                     state_.playback->speed() == 1 && seconds_since(state_.heard) < 0.25 &&
                     !hold_at_s_;
  media_.play_sound(plays && is_heard ? std::optional(media_time(present_frame())) : std::nullopt);
}

void Session::update() {
  state_ = feed_->state();
  // A feed that was stopped on purpose is not late.
  if (hold_at_s_) state_.heard = Clock::now();
  for (const auto tend : {&Session::tend_document, &Session::tend_shelf, &Session::tend_commands,
                          &Session::tend_media}) {
    try {
      (this->*tend)();
    } catch (const ConnectionError& error) {
      // The stream tells of a server that is gone.
      if (tend != &Session::tend_shelf) complain(error.what());
    }
  }
}

}  // namespace sinew::client
