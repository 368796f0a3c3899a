#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

namespace sinew::formats {

// A file that is read in pieces, so that a long take is never in memory twice.
class InputFile {
 public:
  // A file that is missing or empty is a FileError.
  explicit InputFile(std::filesystem::path path);

  const std::filesystem::path& path() const { return path_; }
  std::size_t size() const { return size_; }
  // Fewer bytes where the file ends first.
  std::string read(std::size_t offset, std::size_t count);

 private:
  std::filesystem::path path_;
  std::size_t size_ = 0;
  std::ifstream stream_;
};

}  // namespace sinew::formats
