#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/body/actor.hpp"
#include "core/body/motion.hpp"
#include "core/math/up_axis.hpp"
#include "core/props/prop.hpp"

namespace sinew::formats {

namespace c3d {
struct Extras;
}

// Every point of a file, with the file's own axes and origin.
struct MarkerFile {
  // "c3d", "trc", "csv", "motive", "nexus", "qualisys" or "sinew".
  std::string format;
  // In metres, going by `unit`. Names are as in the file, with any subject prefix.
  MarkerTake take;
  // The file's unit of length, which a writer uses again.
  std::string unit = "mm";
  // False if the file names no unit and millimetres were assumed.
  bool unit_stated = true;
  // Names that the file itself lists as angles, forces or other results of a model.
  std::vector<std::string> model_outputs;
  // Those of them that are places in the room, such as joint centres.
  std::vector<std::string> model_positions;
  // If the file is sure of it.
  std::optional<UpAxis> up;
  // The saved actors that it was captured with, and the props that were tracked.
  std::vector<Actor> actors;
  std::vector<Prop> props;
  // Each has one for each sample, or is empty: whether it was made and not measured, and a C3D's
  // word of residual and cameras.
  std::vector<bool> filled;
  std::vector<std::uint16_t> residuals;
  // All else that a C3D holds, which only another can keep.
  std::shared_ptr<const c3d::Extras> extras;
  std::size_t analog_channels = 0;
  std::size_t events = 0;
  // Of a recorded take. They become a C3D's events.
  std::vector<Mark> marks;

  double start_time_s() const { return take.start.seconds(take.rate); }
};

// Twelve hours of 60 markers at 120 Hz, which take 10 GB of memory.
inline constexpr std::size_t kMostSamples = 320'000'000;
inline constexpr std::size_t kMostPoints = 65535;

inline constexpr const char* kMarkerInputs = ".c3d, .trc, .csv, .tsv or .sinew";
inline constexpr const char* kMarkerOutputs = ".c3d, .trc or .csv";

// Whether the extension is one of those.
bool is_marker_file(const std::filesystem::path& path);
bool is_marker_output(const std::filesystem::path& path);

// The format follows the extension. Both throw FileError; a doubt about a file is logged.
MarkerFile read_marker_file(const std::filesystem::path& path);
void write_marker_file(const std::filesystem::path& path, const MarkerFile& file);

// For a user who says what the rate is: a file that states none, or two, is not refused. The take
// has `given_rate` only if the file has no rate of its own.
MarkerFile read_marker_file_given_rate(const std::filesystem::path& path, double given_rate);

}  // namespace sinew::formats
