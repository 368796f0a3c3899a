#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>

#include "core/time/timecode.hpp"

namespace sinew::media {

struct VideoSettings {
  // Both are even.
  int width = 0;
  int height = 0;
  FrameRate rate = 30;
  // An MP4 in fragments of half a second, which is whole up to the last of them at any moment. Its
  // pictures keep their own times, and are encoded as cheaply as can be.
  bool is_live = false;
  std::optional<Timecode> timecode;
  // Of a stereo track; 0 for none.
  int sound_rate = 0;

  double bits_per_second() const { return 0.15 * width * height * rate; }
};

// Pixels of any size, which are scaled to the video's.
struct PixelRows {
  enum class Kind : std::uint8_t { kRgb, kBgr, kGrey };

  const std::uint8_t* top = nullptr;
  int width = 0;
  int height = 0;
  // Negative if the rows run from the bottom.
  int stride = 0;
  Kind kind = Kind::kRgb;
};

// Throws FileError.
class VideoWriter {
 public:
  // `name` chooses the container, and that the codecs. The bytes go to `path`.
  VideoWriter(const std::filesystem::path& name, const std::filesystem::path& path,
              const VideoSettings& settings);
  ~VideoWriter();

  // `time_s` is since the first picture.
  void add(const PixelRows& picture, double time_s);
  // The next samples, left and right by turns.
  void add_sound(std::span<const float> samples);
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sinew::media
