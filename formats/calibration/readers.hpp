#pragma once

#include "formats/calibration/foreign_rigs.hpp"

// What is behind read_foreign_rig, which checks what these give.
namespace sinew::formats {

// OpenCV's YAML or XML: one camera by the names of OpenCV's samples or of ROS, a stereo pair, or
// EasyMocap's intri.yml with extri.yml.
Rig read_opencv_rig(const std::filesystem::path& path, RigNeeds needs);
Rig read_qca(const std::filesystem::path& path);
Rig read_xcp(const std::filesystem::path& path);

// Rounded, and safe to convert however large it is.
int image_side(double pixels);

}  // namespace sinew::formats
