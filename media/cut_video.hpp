#pragma once

#include <filesystem>
#include <optional>

#include "core/time/timecode.hpp"
#include "formats/media/media_list.hpp"

namespace sinew::media {

struct VideoCut {
  std::filesystem::path output;
  // Of the take, from its first frame.
  double seconds = 0;
  // 0 keeps the video's.
  FrameRate rate;
  std::optional<Timecode> timecode;
  int quarter_turns = 0;
};

// Writes it as H.264 at an even rate, and black where it has no picture. Throws FileError.
void cut_video(const formats::Medium& video, const VideoCut& cut);

}  // namespace sinew::media
