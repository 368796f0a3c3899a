#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "core/camera/camera.hpp"

namespace sinew {

enum class SourceKind : std::uint8_t { kFile, kDevice, kUrl, kPipeline };

// A device is a number or a path such as /dev/video0, and a GStreamer pipeline has " ! " in it.
SourceKind kind_of_source(std::string_view source);

// The TOML of Anipose and Pose2Sim, with a source per camera. Cameras are in the file's order, and
// files that are sources get absolute paths. Both throw FileError.
Rig read_rig(const std::filesystem::path& path);

// A source in or below the file's folder is written relative to it, and a relative one as it is.
void write_rig(const std::filesystem::path& path, const Rig& rig);

}  // namespace sinew
