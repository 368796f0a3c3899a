#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "formats/calibration/rig_file.hpp"

// Other programs' calibrations. All of these throw FileError.
namespace sinew::formats {

inline constexpr std::size_t kMostCameras = 128;
inline constexpr double kLargestImageSide = 16384;
// No volume is this large, but one in millimetres seems so.
inline constexpr double kFarthestCameraM = 200;

// Whether the name is that of a rig or of a calibration that read_rig knows.
bool is_rig_file(const std::filesystem::path& path);

// "toml", "opencv", "qca" or "xcp", going by the name.
std::string rig_format_of(const std::filesystem::path& path);

// read_rig, for a file whose format states no unit and which is not in metres.
Rig read_rig_in_unit(const std::filesystem::path& path, RigNeeds needs, double metres_per_unit);

// Any of those but TOML. `metres_per_unit` is for OpenCV's files, which state no unit.
Rig read_foreign_rig(const std::filesystem::path& path, RigNeeds needs, double metres_per_unit);

// Mends a lens that has a pole inside its image, and warns of that and of a fold there.
void check_lens_model(const std::filesystem::path& path, Camera& camera);

// The whole of a calibration file, as UTF-8 with plain line ends.
std::string read_rig_text(const std::filesystem::path& path);

// From a Rodrigues vector, or a matrix row by row. Nothing for one that mirrors or stretches.
std::optional<Quat> rotation_from_numbers(const std::vector<double>& numbers);

}  // namespace sinew::formats
