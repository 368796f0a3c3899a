#include "media/sound_device.hpp"

#include <alsa/asoundlib.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <stdexcept>

namespace sinew::media {
namespace {

// Failures are reported once, by us.
// NOLINTNEXTLINE(cert-dcl50-cpp,modernize-avoid-variadic-functions): ALSA's own signature.
void ignore_alsa_error(const char* /*file*/, int /*line*/, const char* /*function*/, int /*error*/,
                       const char* /*format*/, ...) {}

}  // namespace

struct SoundDevice::Pcm {
  void check(long result) const {
    if (result < 0)
      throw std::runtime_error("the sound device " + name + ": " +
                               snd_strerror(static_cast<int>(result)));
  }

  // `move` reads or writes from an instant on, and gives how many it did.
  template <class Move>
  bool transfer(std::size_t count, const Move& move) const {
    bool is_unbroken = true;
    for (std::size_t done = 0; done < count;) {
      const snd_pcm_sframes_t moved = move(done, count - done);
      if (moved > 0) {
        done += moved;
      } else if (moved == 0 || moved == -EAGAIN) {
        if (snd_pcm_wait(handle.get(), 1000) == 0) check(-ETIMEDOUT);
      } else {
        check(snd_pcm_recover(handle.get(), static_cast<int>(moved), 1));
        is_unbroken = false;
        done = 0;
      }
    }
    return is_unbroken;
  }

  std::string name;
  std::unique_ptr<snd_pcm_t, int (*)(snd_pcm_t*)> handle{nullptr, snd_pcm_close};
  // Cards have 32 bits or 16, and seldom floats.
  bool is_wide = true;
  std::vector<std::int32_t> wide;
  std::vector<std::int16_t> narrow;
};

SoundDevice::SoundDevice(const std::string& name, Role role, const formats::SoundFormat& wanted)
    : pcm_(std::make_unique<Pcm>(name)), format_(wanted) {
  snd_lib_error_set_handler(ignore_alsa_error);
  const bool records = role == Role::kRecord;
  snd_pcm_t* pcm = nullptr;
  pcm_->check(snd_pcm_open(&pcm, name.c_str(),
                           records ? SND_PCM_STREAM_CAPTURE : SND_PCM_STREAM_PLAYBACK,
                           SND_PCM_NONBLOCK));
  pcm_->handle.reset(pcm);
  if (!records) {
    pcm_->check(snd_pcm_set_params(pcm, SND_PCM_FORMAT_FLOAT, SND_PCM_ACCESS_RW_INTERLEAVED,
                                   wanted.channels, wanted.rate, 1, 60'000));
    return;
  }
  snd_pcm_hw_params_t* settings = nullptr;
  pcm_->check(snd_pcm_hw_params_malloc(&settings));
  const std::unique_ptr<snd_pcm_hw_params_t, void (*)(snd_pcm_hw_params_t*)> owner(
      settings, snd_pcm_hw_params_free);
  pcm_->check(snd_pcm_hw_params_any(pcm, settings));
  pcm_->check(snd_pcm_hw_params_set_access(pcm, settings, SND_PCM_ACCESS_RW_INTERLEAVED));
  pcm_->is_wide = snd_pcm_hw_params_test_format(pcm, settings, SND_PCM_FORMAT_S32) == 0;
  pcm_->check(snd_pcm_hw_params_set_format(
      pcm, settings, pcm_->is_wide ? SND_PCM_FORMAT_S32 : SND_PCM_FORMAT_S16));
  unsigned rate = wanted.rate;
  unsigned channels = wanted.channels;
  unsigned period_us = 10'000;
  unsigned buffer_us = 1'000'000;
  pcm_->check(snd_pcm_hw_params_set_channels_near(pcm, settings, &channels));
  pcm_->check(snd_pcm_hw_params_set_rate_near(pcm, settings, &rate, nullptr));
  pcm_->check(snd_pcm_hw_params_set_period_time_near(pcm, settings, &period_us, nullptr));
  pcm_->check(snd_pcm_hw_params_set_buffer_time_near(pcm, settings, &buffer_us, nullptr));
  pcm_->check(snd_pcm_hw_params(pcm, settings));
  format_ = {static_cast<int>(rate), static_cast<int>(channels), pcm_->is_wide ? 24 : 16};
}

SoundDevice::~SoundDevice() = default;

bool SoundDevice::read(std::span<float> samples) {
  const auto read_as = [&](auto& words, float full_scale) {
    words.resize(samples.size());
    const bool is_unbroken = pcm_->transfer(
        samples.size() / format_.channels, [&](std::size_t first, std::size_t count) {
          return snd_pcm_readi(pcm_->handle.get(), &words[first * format_.channels], count);
        });
    std::ranges::transform(words, samples.begin(),
                           [&](auto word) { return static_cast<float>(word) / full_scale; });
    return is_unbroken;
  };
  return pcm_->is_wide ? read_as(pcm_->wide, 0x1p31F) : read_as(pcm_->narrow, 0x1p15F);
}

bool SoundDevice::write(std::span<const float> samples) {
  return pcm_->transfer(
      samples.size() / format_.channels, [&](std::size_t first, std::size_t count) {
        return snd_pcm_writei(pcm_->handle.get(), &samples[first * format_.channels], count);
      });
}

double SoundDevice::delay_s() const {
  snd_pcm_sframes_t delay = 0;
  return snd_pcm_delay(pcm_->handle.get(), &delay) < 0 ? 0
                                                       : static_cast<double>(delay) / format_.rate;
}

std::vector<std::pair<std::string, std::string>> sound_inputs() {
  snd_lib_error_set_handler(ignore_alsa_error);
  void** hints = nullptr;
  if (snd_device_name_hint(-1, "pcm", &hints) < 0) return {};
  std::vector<std::pair<std::string, std::string>> inputs;
  for (void** hint = hints; *hint != nullptr; ++hint) {
    const auto text_of = [&](const char* key) {
      const std::unique_ptr<char, void (*)(void*)> text(snd_device_name_get_hint(*hint, key),
                                                        std::free);
      return std::string(text ? text.get() : "");
    };
    if (text_of("IOID") != "Output" && text_of("NAME") != "null")
      inputs.emplace_back(text_of("NAME"), text_of("DESC"));
  }
  snd_device_name_free_hint(hints);
  return inputs;
}

}  // namespace sinew::media
