#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "core/camera/camera.hpp"

namespace sinew::formats {

inline constexpr int kRigVersion = 1;
inline constexpr std::size_t kMostMasks = 1024;
inline constexpr double kHighestCameraRate = 10000;
// The source of a camera whose centroids come from `sinew camera`.
inline constexpr std::string_view kNodeSource = "node";

// A file is any recording: a video, a sequence of images, or centroids. The others are live.
enum class SourceKind : std::uint8_t { kFile, kDevice, kUrl, kPipeline, kNode };

// A device is a number or a path such as /dev/video0, and a GStreamer pipeline has " ! " in it.
SourceKind kind_of_source(std::string_view source);

// How far the calibration must have come. What a file lacks beyond that keeps its default.
enum class RigNeeds : std::uint8_t { kSizes, kLenses, kPoses };

// The TOML of Anipose and Pose2Sim, with a source per camera. Cameras are in the file's order, and
// files that are sources get absolute paths. A recorded take gives its own rig. Both throw
// FileError.
Rig read_rig(const std::filesystem::path& path, RigNeeds needs = RigNeeds::kPoses);

// A source in or below the file's folder is written relative to it, and a relative one as it is.
// A camera whose lens is not calibrated is written without a matrix or a pose.
void write_rig(const std::filesystem::path& path, const Rig& rig);

// For a rig that was read from `origin` and then changed. If that is TOML, its comments, layout and
// other keys are kept, and a camera that is gone is commented out.
void rewrite_rig(const std::filesystem::path& path, const Rig& rig,
                 const std::filesystem::path& origin);

// The same as text, for a file at `path`.
Rig parse_rig(const std::string& text, const std::filesystem::path& path, RigNeeds needs,
              double metres_per_unit = 1);
std::string rig_text(const Rig& rig, const std::filesystem::path& path);
std::string rewritten_rig_text(const Rig& rig, const std::filesystem::path& path,
                               const std::string& origin_text, const std::filesystem::path& origin);

}  // namespace sinew::formats
