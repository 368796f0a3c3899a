#pragma once

#include <filesystem>
#include <vector>

#include "sinew/v1/takes.pb.h"

namespace sinew::formats {

// A table with a column titled scene, shot, slate or name, and perhaps one of descriptions. With
// both a scene and a shot, a shot is named SCENE_SHOT. Throws FileError.
std::vector<v1::Slate> read_shot_list(const std::filesystem::path& path);

}  // namespace sinew::formats
