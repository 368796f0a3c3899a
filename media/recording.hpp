#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>

#include "core/time/timecode.hpp"
#include "formats/media/sound_file.hpp"

namespace sinew::media {

// A file of any recorder that FFmpeg reads. Its time 0 is its first picture, or without any its
// first sample. All of this throws FileError.

struct RecordingFacts {
  double seconds = 0;
  // 0 without a video.
  double video_rate = 0;
  int width = 0;
  int height = 0;
  int quarter_turns = 0;
  // Of time 0, from a timecode track.
  std::optional<Timecode> timecode;
  // The same, from that or from a broadcast WAV's header.
  std::optional<double> seconds_since_midnight;
  std::optional<formats::SoundFormat> sound;
  double sound_start_s = 0;
};

RecordingFacts probe_recording(const std::filesystem::path& path);

// Gives `hear` its sound block after block, at that rate and with that many channels, until the end
// or until `hear` returns false.
void decode_sound(const std::filesystem::path& path, const formats::SoundFormat& format,
                  const std::function<bool(std::span<const float>)>& hear);

}  // namespace sinew::media
