#pragma once

#include <filesystem>
#include <memory>

#include "media/byte_source.hpp"
#include "media/rgb_image.hpp"

namespace sinew::media {

// The pictures of a video, by their time. It is quickest in order. Throws FileError.
class VideoReader {
 public:
  // If `bytes` are given, they are an MP4 and the path only names them. Pictures are turned by
  // `quarter_turns` clockwise, and have even sides of at most `longest_side`.
  explicit VideoReader(const std::filesystem::path& path, ByteSource bytes = {},
                       int quarter_turns = 0, int longest_side = 1920);
  ~VideoReader();

  // The nearest to that time since its first. The same picture is the same object.
  std::shared_ptr<const RgbImage> at(double time_s);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sinew::media
