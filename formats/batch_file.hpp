#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sinew {

// One clip of a delivery, as a call of `sinew retarget`.
struct BatchClip {
  // Its own, or else its take's.
  std::string name;
  std::filesystem::path output;
  std::vector<std::string> arguments;
  // The files that the result depends on. Some may not exist.
  std::vector<std::filesystem::path> inputs;
};

// Paths in it are relative to the file. Throws FileError, naming the line.
std::vector<BatchClip> read_batch(const std::filesystem::path& path);

}  // namespace sinew
