#include "client/desktop/media/sound_player.hpp"

#include <atomic>
#include <cmath>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "media/sound_device.hpp"
#include "platform/steady_time.hpp"

namespace sinew::client {
namespace {

constexpr double kSoundChunkS = 0.01;
constexpr double kSoundQueuedS = 0.04;
// Less than half of a video's frame. Each correction is a click.
constexpr double kSoundSlackS = 0.015;
// Frames arrive unevenly by less than this.
constexpr double kTakeJumpS = 0.1;

}  // namespace

struct SoundPlayer::State {
  explicit State(RemoteSound own) : sound(std::move(own)) {}

  void play() {
    media::SoundDevice device("default", media::SoundDevice::Role::kPlay, {kPlayedSoundRate, 2});
    std::vector<float> samples(2 * std::lround(kSoundChunkS * kPlayedSoundRate));
    double next_s = 0;
    for (double written_until_s = 0; !has_ended;) {
      platform::sleep_until_steady(written_until_s - kSoundQueuedS, {});
      const double heard_s =
          std::max(written_until_s, platform::steady_seconds() + device.delay_s());
      written_until_s = std::max(written_until_s, platform::steady_seconds()) + kSoundChunkS;
      std::ranges::fill(samples, 0);
      if (const double ahead = ahead_s; !std::isnan(ahead)) {
        if (std::abs(next_s - heard_s - ahead) > kSoundSlackS) next_s = heard_s + ahead;
        sound.read(std::exchange(next_s, next_s + kSoundChunkS), samples);
      }
      device.write(samples);
    }
  }

  RemoteSound sound;
  // The take's time less the steady clock's; no number while it is not playing.
  std::atomic<double> ahead_s = NAN;
  std::atomic<bool> has_ended = false;
  std::mutex mutex;
  std::string trouble;
};

SoundPlayer::SoundPlayer(RemoteSound sound) : state_(std::make_shared<State>(std::move(sound))) {
  std::thread([state = state_] {
    try {
      state->play();
    } catch (const std::exception& error) {
      const std::scoped_lock lock(state->mutex);
      state->trouble = std::string("The sound is not played: ") + error.what();
    }
  }).detach();
}

SoundPlayer::~SoundPlayer() { state_->has_ended = true; }

void SoundPlayer::follow(std::optional<double> take_s) {
  const double ahead_s = take_s.value_or(NAN) - platform::steady_seconds();
  const double before_s = state_->ahead_s;
  state_->ahead_s =
      std::abs(ahead_s - before_s) < kTakeJumpS ? std::lerp(before_s, ahead_s, 0.1) : ahead_s;
}

std::string SoundPlayer::trouble() const {
  const std::scoped_lock lock(state_->mutex);
  return state_->trouble;
}

}  // namespace sinew::client
