#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/body/markers.hpp"

namespace sinew {

// Every point of a C3D or TRC file, with the file's own axes and origin.
struct MarkerFile {
  // "c3d" or "trc".
  std::string format;
  // In metres, going by `unit`. Names are as in the file, with any subject prefix.
  MarkerTake take;
  // The file's unit of length, which a writer uses again.
  std::string unit = "mm";
  // False if the file names no unit and millimetres were assumed.
  bool unit_stated = true;
  // Names that the file itself lists as angles, forces or other results of a model.
  std::vector<std::string> model_outputs;
};

// The format follows the extension. Both throw FileError.
MarkerFile read_marker_file(const std::filesystem::path& path);
void write_marker_file(const std::filesystem::path& path, const MarkerFile& file);

}  // namespace sinew
