#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "formats/media/sound_file.hpp"

namespace sinew::media {

// A device of ALSA's, which also leads to PipeWire and PulseAudio. It throws std::runtime_error.
class SoundDevice {
 public:
  enum class Role : bool { kRecord, kPlay };

  // For recording it takes the nearest rate and number of channels that it has.
  SoundDevice(const std::string& name, Role role, const formats::SoundFormat& wanted);
  ~SoundDevice();

  const formats::SoundFormat& format() const { return format_; }
  // Each waits for up to a second. False if there was a break in the sound before these samples.
  bool read(std::span<float> samples);
  bool write(std::span<const float> samples);
  // From the socket to the next sample that is read, or from the next that is written to the
  // socket.
  double delay_s() const;

 private:
  struct Pcm;

  std::unique_ptr<Pcm> pcm_;
  formats::SoundFormat format_;
};

// The names and descriptions of those that can record.
std::vector<std::pair<std::string, std::string>> sound_inputs();

}  // namespace sinew::media
