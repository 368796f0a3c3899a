#include "server/stream/player.hpp"

#include <algorithm>
#include <cmath>

namespace sinew::server {
namespace {

constexpr double kPauseAfterTroubleS = 1;
constexpr double kShortestTickS = 0.004;
// Frames that fell due while the thread was busy, and are still sent.
constexpr std::int64_t kMostCaughtUp = 8;
// At a higher speed, frames are skipped.
constexpr double kMostFramesASecond = 480;

std::int64_t wrapped(std::int64_t frame, std::int64_t length) {
  return length == 0 ? frame : (frame % length + length) % length;
}

}  // namespace

void Player::steer(const v1::Steer& steer) {
  end_waiting();
  transport_.steer(steer, platform::steady_seconds());
  if (steer.has_take()) loaded_ = {};
  restart();
}

void Player::follow(Transport transport) {
  transport_ = std::move(transport);
  follows_ = true;
  restart();
}

void Player::tell(const std::string& error) const {
  screen_.tell(transport_.packet_at(platform::steady_seconds(), error));
}

void Player::restart() {
  const std::pair wanted(transport_.state().take(), transport_.state().character());
  if (std::exchange(loaded_, wanted) != wanted) {
    behind_ = encoded_ = ahead_ = nullptr;
    admitted_.reset();
  }
  drop_last_excerpts();
  shown_.reset();
  tick();
}

// A playback that ran on instead would ask a busy server for one excerpt after another, and be too
// late for each.
void Player::end_waiting() {
  if (!waits_since_s_) return;
  transport_.wait(platform::steady_seconds() - *std::exchange(waits_since_s_, std::nullopt));
}

WebServer::Task Player::next_tick() {
  return [weak = weak_from_this(), plan = ++plan_] {
    if (const auto self = weak.lock(); self && self->plan_ == plan) self->tick();
  };
}

void Player::tick_after(double seconds) { web_.post_after(seconds, next_tick()); }

ExcerptCache::Source Player::source() const {
  return {loaded_.first, loaded_.second, token_, admitted_.value_or(0)};
}

// One question at a time, however fast the viewer steers.
void Player::seek_admission() {
  if (asking_) return;
  asking_ = loaded_;
  cache_.admit(source(),
               [weak = weak_from_this()](const HttpAnswer& answer, const v1::Excerpt& take) {
                 if (const auto self = weak.lock()) self->take_admission(answer, take);
               });
}

void Player::lengthen(std::int64_t frames, double rate) {
  const double now_s = platform::steady_seconds();
  const auto due = static_cast<std::int64_t>(std::floor(transport_.unwrapped_frame(now_s)));
  if (shown_) *shown_ -= due - wrapped(due, transport_.state().frames());
  transport_.set_length(frames, rate, now_s);
}

// A take that is being recorded is asked for its length, even while this is paused or far from its
// end.
void Player::watch_growth() {
  if (std::exchange(watches_growth_, true)) return;
  const auto take_length = [weak = weak_from_this(), asked = loaded_.first](
                               const HttpAnswer& answer, const v1::Excerpt& take) {
    const auto self = weak.lock();
    if (!self) return;
    self->watches_growth_ = false;
    if (!self->admitted_) return;
    const bool is_same = asked == self->loaded_.first && answer.status == 200;
    if (!is_same || take.may_grow()) self->watch_growth();
    const std::uint32_t known = self->transport_.state().frames();
    if (!is_same || known == 0 || take.take_frames() <= known) return;
    self->lengthen(take.take_frames(), take.rate());
    self->tell();
    self->drop_last_excerpts();
  };
  web_.post_after(kPauseAfterTroubleS, [weak = weak_from_this(), take_length, asked = source()] {
    if (const auto self = weak.lock()) self->cache_.admit(asked, take_length);
  });
}

// Those that ended with the take, which may have grown since.
void Player::drop_last_excerpts() {
  const auto was_last = [](const std::shared_ptr<EncodedExcerpt>& encoded) {
    return encoded && encoded->loaded &&
           encoded->take_frames <= encoded->first + EncodedExcerpt::kFrames;
  };
  if (was_last(encoded_)) behind_ = std::exchange(encoded_, nullptr);
  if (was_last(ahead_)) ahead_ = nullptr;
}

void Player::take_admission(const HttpAnswer& answer, const v1::Excerpt& take) {
  if (std::exchange(asking_, std::nullopt) != loaded_) {
    tick();
  } else if (answer.status == 200) {
    admitted_ = take.started_unix_s();
    if (take.may_grow() && !follows_) watch_growth();
    tick();
  } else if (answer.status == 403 && follows_ && !loaded_.second.empty()) {
    // The review is on a character that was not shared, so this viewer sees the recorded ones.
    v1::Playback state = transport_.at(platform::steady_seconds());
    state.clear_character();
    follow({state, platform::steady_seconds()});
  } else {
    stop_for(answer.body.substr(0, answer.body.size() - 1),
             answer.status == 401 || answer.status >= 500);
  }
}

void Player::stop_for(const std::string& error, bool passes) {
  // A viewer's own playback waits for the server, and misses nothing.
  if (!follows_) {
    v1::Playback held = transport_.at(platform::steady_seconds());
    held.clear_frames();
    transport_ = {held, 0};
  }
  tell(error);
  if (passes) tick_after(kPauseAfterTroubleS);
  behind_ = encoded_ = ahead_ = nullptr;
  admitted_.reset();
  shown_.reset();
}

const EncodedExcerpt* Player::excerpt_at(std::int64_t frame) {
  const std::int64_t first = frame - frame % EncodedExcerpt::kFrames;
  if (!encoded_ || encoded_->first != first) {
    if (encoded_) behind_ = encoded_;
    encoded_ = ahead_ && ahead_->first == first ? std::exchange(ahead_, nullptr)
                                                : cache_.get(source(), first);
  }
  if (!encoded_->loaded) {
    encoded_->waiting.push_back(next_tick());
    if (!follows_) waits_since_s_ = platform::steady_seconds();
    return nullptr;
  }
  if (encoded_->error.empty()) return encoded_.get();
  const std::shared_ptr<EncodedExcerpt> failed = encoded_;
  stop_for(failed->error, failed->error_passes);
  return nullptr;
}

void Player::tick() {
  ++plan_;
  const bool has_waited = waits_since_s_.has_value();
  end_waiting();
  if (loaded_.first.empty()) {
    tell();
    return;
  }
  if (!admitted_) {
    seek_admission();
    return;
  }
  const double now_s = platform::steady_seconds();
  const std::int64_t length = transport_.state().frames();
  const auto due = static_cast<std::int64_t>(std::floor(transport_.unwrapped_frame(now_s)));
  const EncodedExcerpt* encoded = excerpt_at(wrapped(due, length));
  if (encoded == nullptr) return;
  if (encoded->take_frames == 0) {
    tell("The take has no frames yet.");
    encoded_ = nullptr;
    tick_after(kPauseAfterTroubleS);
    return;
  }
  if (encoded->take_frames > length && (!follows_ || length == 0)) {
    lengthen(encoded->take_frames, encoded->rate);
    tick();
    return;
  }
  if (!shown_ || has_waited) tell();
  show(due, now_s);
  const v1::Playback state = transport_.at(now_s);
  if (state.paused()) {
    if (!transport_.state().paused()) tell();
    return;
  }
  const double pace = state.rate() * state.speed();
  const std::int64_t beyond =
      pace > 0 ? encoded->first + EncodedExcerpt::kFrames : encoded->first - 1;
  const std::int64_t next = beyond >= length ? 0 : wrapped(beyond, length);
  if (!ahead_ || ahead_->first != next - next % EncodedExcerpt::kFrames) {
    ahead_ = cache_.get(source(), next - next % EncodedExcerpt::kFrames);
  }
  const double to_go = (pace > 0 ? due + 1.0 : due) - transport_.unwrapped_frame(now_s);
  // Frames that the viewer would leave out are not woken for.
  const double wanted = screen_.rate();
  const double passed = wanted > 0 ? std::clamp(std::floor(pace / wanted) - 1, 0.0, 3.0) : 0;
  tick_after(std::max((to_go + passed) / pace, kShortestTickS));
}

void Player::show(std::int64_t unwrapped, double now_s) {
  if (shown_ == unwrapped) return;
  const v1::Playback& state = transport_.state();
  const double pace = state.rate() * state.speed();
  const bool catches_up = shown_ && pace > 0 && pace <= kMostFramesASecond;
  const std::int64_t from =
      catches_up ? std::max(*shown_ + 1, unwrapped - kMostCaughtUp) : unwrapped;
  const bool is_last = transport_.at(now_s).paused();
  for (std::int64_t each = from; each <= unwrapped; ++each) {
    const std::int64_t frame = wrapped(each, state.frames());
    const EncodedExcerpt* const encoded =
        frame - frame % EncodedExcerpt::kFrames == encoded_->first ? encoded_.get() : behind_.get();
    if (encoded == nullptr) continue;
    auto found = encoded->frames.upper_bound(frame);
    // A seek into a hole shows the nearest frame.
    if (found != encoded->frames.begin()) --found;
    if (found == encoded->frames.end() || (shown_ && found->first != frame)) continue;
    ShownFrame shown = found->second;
    const bool jumps = !shown_ || each - frame != *shown_ - wrapped(*shown_, state.frames());
    if (jumps) shown.frame = {shown.frame.packet->with_cut(), 0, true};
    shown.frame.time_s = now_s - (unwrapped - each) / pace;
    screen_.show(shown, !shown_ || (is_last && each == unwrapped));
    shown_ = each;
  }
  shown_ = unwrapped;
}

}  // namespace sinew::server
