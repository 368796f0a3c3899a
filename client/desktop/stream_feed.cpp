#include "client/desktop/stream_feed.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "client/watch_client.hpp"
#include "platform/url.hpp"
#include "proto/messages.hpp"

namespace sinew::client {
namespace {

constexpr std::chrono::milliseconds kTimeBetweenSteers{15};
constexpr std::chrono::milliseconds kPauseBeforeRetry{300};
constexpr std::chrono::milliseconds kRemembered{500};
constexpr double kWaitForFirstFrameS = 0.3;

}  // namespace

bool is_posed_by(const proto::StreamFrame& frame, double time_s) {
  const auto is_posed = [](const proto::StreamFrame::Actor& actor) {
    return !!actor.character_pose;
  };
  return frame.time_s >= time_s && std::ranges::any_of(frame.actors, is_posed);
}

StreamFeed::StreamFeed(proto::ServerLink address, std::optional<double> hold_at_s)
    : address_(std::move(address)),
      hold_at_s_(hold_at_s),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

FeedState StreamFeed::state() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

void StreamFeed::steer(const v1::Steer& steer) {
  const std::scoped_lock lock(mutex_);
  (steer_ ? *steer_ : steer_.emplace()).MergeFrom(steer);
}

void StreamFeed::run(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    try {
      follow(stop);
      return;
    } catch (const std::runtime_error& error) {
      const std::scoped_lock lock(mutex_);
      state_.trouble = error.what();
      // Nothing is known of a server that is lost, least of all that it records.
      state_.notices.clear();
    }
    std::this_thread::sleep_for(kPauseBeforeRetry);
  }
}

std::string StreamFeed::query() const {
  const std::scoped_lock lock(mutex_);
  if (!state_.playback || !state_.frame || !platform::query_value(address_.query, "take"))
    return "skins=true";
  const v1::Playback& last = *state_.playback;
  return fmt::format("skins=true&take={}&character={}&frame={}&paused={}&loop={}&speed={}",
                     platform::percent_encoded(last.take()),
                     platform::percent_encoded(last.character()), state_.frame->stamp.index,
                     last.paused(), last.loop(), last.speed());
}

void StreamFeed::take_scene() {
  const auto name_of = [](const proto::StreamScene::Actor& actor) {
    return std::pair(actor.name, actor.character->name);
  };
  if (!state_.scene ||
      !std::ranges::equal(state_.scene->actors, next_scene_->actors, {}, name_of, name_of))
    ++state_.jumps;
  state_.scene = std::exchange(next_scene_, nullptr);
  state_.frame.reset();
  state_.recent.clear();
}

void StreamFeed::take_frame(proto::StreamFrame frame) {
  if (next_scene_) take_scene();
  const Clock::time_point now = Clock::now();
  std::vector<FeedState::Arrival>& recent = state_.recent;
  const bool is_scrubbed = state_.playback && state_.playback->paused();
  if (frame.stamp.cut && !is_scrubbed) ++state_.jumps;
  if (frame.stamp.cut || now - state_.heard > kRemembered) recent.clear();
  std::erase_if(recent, [&](const FeedState::Arrival& old) { return now - old.due > kRemembered; });
  Clock::time_point due = now;
  if (recent.size() > 2) {
    const auto interval = (recent.back().due - recent.front().due) / (std::ssize(recent) - 1);
    due = recent.back().due + interval;
    due = std::max(due + (now - due) / 4, recent.back().due + interval / 8);
    state_.arrival_rate +=
        0.02 *
        (1 / std::max(std::chrono::duration<double>(interval).count(), 1e-4) - state_.arrival_rate);
  } else if (state_.arrival_rate == 0) {
    state_.arrival_rate = state_.scene->rate;
  }
  state_.heard = now;
  state_.frame = std::make_shared<proto::StreamFrame>(std::move(frame));
  recent.push_back({state_.frame, due});
}

void StreamFeed::take_news(const v1::Update& update) {
  if (update.has_playback()) state_.playback = update.playback();
  if (update.has_remarks()) ++state_.remarks;
  if (!update.has_status()) return;
  state_.notices.clear();
  for (const v1::Notice& notice : update.status().notices())
    state_.notices.push_back({notice.kind(), notice.subject(), notice.text()});
  const std::string& take = update.status().recording();
  if (!take.empty()) state_.notices.push_back({"recording", take, "Recording " + take});
}

void StreamFeed::follow(const std::stop_token& stop) {
  WatchClient client(address_, query());
  proto::StreamDecoder decoder;
  Clock::time_point steered;
  bool is_new = true;
  while (!stop.stop_requested()) {
    const std::optional<std::string> message = client.receive(kTimeBetweenSteers);
    v1::Update update;
    if (message && !proto::parse_bytes(*message, update))
      throw proto::StreamError("a message is not a Sinew update");
    std::optional<proto::StreamFrame> frame;
    if (update.has_frame()) frame = decoder.decode(update.frame());
    const auto scene = update.has_scene()
                           ? std::make_shared<proto::StreamScene>(decoder.decode(update.scene()))
                           : nullptr;

    std::unique_lock lock(mutex_);
    if (message && std::exchange(is_new, false)) state_.notices = {};
    if (message) state_.trouble.clear();
    if (scene) std::tie(next_scene_, state_.heard) = std::pair(scene, Clock::now());
    if (next_scene_ && (!state_.frame || seconds_since(state_.heard) > kWaitForFirstFrameS))
      take_scene();
    take_news(update);
    if (frame) take_frame(std::move(*frame));
    if (hold_at_s_ && state_.frame && is_posed_by(*state_.frame, *hold_at_s_)) return;
    if (!steer_ || !client.is_open() || Clock::now() - steered < kTimeBetweenSteers) continue;
    v1::ViewerMessage asking;
    *asking.mutable_steer() = *std::exchange(steer_, std::nullopt);
    lock.unlock();
    client.send(asking.SerializeAsString());
    steered = Clock::now();
  }
}

}  // namespace sinew::client
