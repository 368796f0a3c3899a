#pragma once

#include <filesystem>
#include <memory>

#include "vision/frame_source.hpp"

namespace sinew::vision {

// Writes images as H.264 in an MP4 file, as a phone does. Throws FileError.
class H264Writer {
 public:
  H264Writer(std::filesystem::path path, const VideoFormat& format);
  ~H264Writer();
  H264Writer(H264Writer&&) noexcept;

  // As in MjpegWriter.
  void write(const ImageView& image, int channels = 1);
  void finish();

 private:
  struct Encoder;
  std::unique_ptr<Encoder> encoder_;
};

}  // namespace sinew::vision
