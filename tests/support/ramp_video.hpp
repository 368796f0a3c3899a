#pragma once

#include <string>
#include <vector>

#include "media/video_reader.hpp"
#include "media/video_writer.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {

// At 25 Hz, with each picture 8 levels lighter than the one before, and every 32nd black.
inline std::string write_ramp_video(const std::filesystem::path& path,
                                    const std::optional<Timecode>& start = {}) {
  media::VideoWriter writer(path, path, {.width = 64, .height = 48, .rate = 25, .timecode = start});
  for (int f = 0; f < 60; ++f) {
    const std::vector<std::uint8_t> grey(64 * 48 * 3, f % 32 * 8);
    writer.add({grey.data(), 64, 48, 3 * 64}, f / 25.0);
  }
  writer.finish();
  return path;
}

inline double ramp_picture_at(const std::filesystem::path& video, double time_s) {
  return media::VideoReader(video).at(time_s)->pixels.at(3001) / 8.0;
}

}  // namespace sinew::test
