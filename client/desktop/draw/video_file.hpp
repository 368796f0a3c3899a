#pragma once

#include <Eigen/Core>
#include <filesystem>
#include <memory>
#include <span>

namespace sinew::client {

// A video that appears whole on commit(), or not at all. Its name chooses the container, and that
// the codec. It throws FileError.
class VideoFile {
 public:
  // Both sides are even.
  VideoFile(const std::filesystem::path& path, const Eigen::Vector2i& size, double rate);
  ~VideoFile();

  // Rows of red, green and blue, from the bottom.
  void add(std::span<const unsigned char> pixels);
  void commit();

 private:
  struct Encoder;
  std::unique_ptr<Encoder> encoder_;
};

}  // namespace sinew::client
