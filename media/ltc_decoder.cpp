#include "media/ltc_decoder.hpp"

#include <ltc.h>

#include <algorithm>
#include <cmath>

#include "core/time/timecode_reader.hpp"

namespace sinew::media {
namespace {

// The sound of another channel is listened to only after the first has been silent for this long.
constexpr double kLtcSilenceS = 1;
constexpr std::size_t kLtcPiece = 1024;

}  // namespace

struct LtcDecoder::Channel {
  std::unique_ptr<LTCDecoder, int (*)(LTCDecoder*)> decoder;
  TimecodeReader reader;
  // libltc has 8 bits, so a quiet signal is raised first.
  float peak = 0;

  void write(std::vector<float>& samples, std::int64_t position) {
    constexpr float kQuietest = 0.002F;
    peak = std::max(0.9F * peak, kQuietest);
    for (const float sample : samples) peak = std::max(peak, std::abs(sample));
    for (float& sample : samples) sample /= peak;
    ltc_decoder_write_float(decoder.get(), samples.data(), samples.size(), position);
  }
};

LtcDecoder::LtcDecoder(const formats::SoundFormat& format) : format_(format) {
  for (int i = 0; i < format.channels; ++i)
    channels_.push_back(
        {{ltc_decoder_create(format.rate / 27, 32), ltc_decoder_free}, TimecodeReader()});
}

LtcDecoder::~LtcDecoder() = default;

std::vector<LtcDecoder::Frame> LtcDecoder::decode(std::span<const float> samples) {
  std::vector<Frame> frames;
  std::vector<float> own;
  for (; samples.size() >= channels_.size();
       samples = samples.subspan(own.size() * channels_.size())) {
    own.resize(std::min(samples.size() / channels_.size(), kLtcPiece));
    for (int c = 0; c < format_.channels; ++c) {
      for (std::size_t i = 0; i < own.size(); ++i) own[i] = samples[i * channels_.size() + c];
      channels_[c].write(own, position_);
      for (LTCFrameExt read{}; ltc_decoder_read(channels_[c].decoder.get(), &read) != 0;) {
        SMPTETimecode time{};
        ltc_frame_to_time(&time, &read.ltc, 0);
        const double time_s = static_cast<double>(read.off_start) / format_.rate;
        const auto timecode = channels_[c].reader.read(
            {{time.hours, time.mins, time.secs, time.frame}, read.ltc.dfbit != 0, time_s});
        const bool is_another = channel_ && *channel_ != c && time_s < heard_s_ + kLtcSilenceS;
        if (!timecode || read.reverse != 0 || is_another) continue;
        channel_ = c;
        heard_s_ = time_s;
        frames.push_back({*timecode, time_s});
      }
    }
    position_ += std::ssize(own);
  }
  return frames;
}

}  // namespace sinew::media
