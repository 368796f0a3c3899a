#pragma once

#include "pipeline/export/export_clip.hpp"

namespace sinew::pipeline {

// One clip of a delivery.
struct BatchClip {
  // Its own, or else its take's.
  std::string name;
  Recipe recipe;
  ClipExport written;
  // Its settings as the file has them, to tell whether they have changed.
  std::string settings;
  // The files that the result depends on. Some may not exist.
  std::vector<std::filesystem::path> inputs;
};

// Paths in it are relative to the file. Throws FileError, naming the line.
std::vector<BatchClip> read_batch(const std::filesystem::path& path);

}  // namespace sinew::pipeline
