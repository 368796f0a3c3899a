#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "vision/frame_source.hpp"

namespace sinew::vision {

// Writes images as Motion JPEG in an AVI file. cv::VideoWriter would round the rate or choose
// the quality itself, and does not report a full disk. All methods throw FileError.
class MjpegWriter {
 public:
  MjpegWriter(std::filesystem::path path, const VideoFormat& format);

  // With 3 channels, the bytes of a ColourView.
  void write(const ImageView& image, int channels = 1);
  // The file is not a video until then.
  void finish();

 private:
  std::string header() const;
  void put(const std::string& bytes);

  std::filesystem::path path_;
  VideoFormat format_;
  std::ofstream file_;
  std::vector<std::uint8_t> jpeg_;
  std::string index_;
  std::uint32_t frames_ = 0;
  std::uint32_t image_bytes_ = 0;
};

}  // namespace sinew::vision
