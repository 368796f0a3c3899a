#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "media/recording.hpp"
#include "pipeline/offline/take.hpp"

namespace sinew::pipeline {

enum class LineUpBy : std::uint8_t { kAny, kLtc, kTimecode, kClap };

// The take that a recording is lined up with.
struct TakeTimes {
  std::filesystem::path path;
  TakeStart start;
  double rate = 0;
  double seconds = 0;
  std::vector<formats::Medium> media;
  // When the clapper shut, if that is known.
  std::optional<double> clap_s;
};

// The take's time is start_s + pace * the recording's.
struct LinedUp {
  double start_s = 0;
  double pace = 1;
  // For people, as in "by the LTC on channel 2".
  std::string how;
  // From 0. It is no sound to listen to.
  std::optional<int> ltc_channel;
};

// With kAny it tries LTC on a track, then the file's timecode, then its sound. A take that has only
// the time of day goes by sound first. Throws FileError, which says why each failed.
LinedUp line_up(const TakeTimes& take, const std::filesystem::path& recording,
                const media::RecordingFacts& facts, LineUpBy by);

}  // namespace sinew::pipeline
