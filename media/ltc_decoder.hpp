#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/time/timecode.hpp"
#include "formats/media/sound_file.hpp"

namespace sinew::media {

// Reads linear timecode from whichever channel of a sound has it, through libltc.
class LtcDecoder {
 public:
  struct Frame {
    Timecode timecode;
    // When it began, since the first sample.
    double time_s = 0;
  };

  explicit LtcDecoder(const formats::SoundFormat& format);
  ~LtcDecoder();

  // The next samples. Frames come once their rate is known, which takes a second.
  std::vector<Frame> decode(std::span<const float> samples);
  // From 0: the one that is read.
  std::optional<int> channel() const { return channel_; }

 private:
  struct Channel;

  formats::SoundFormat format_;
  std::vector<Channel> channels_;
  std::int64_t position_ = 0;
  std::optional<int> channel_;
  double heard_s_ = 0;
};

}  // namespace sinew::media
