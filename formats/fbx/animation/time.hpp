#pragma once

#include <optional>

#include "formats/fbx/scene.hpp"

namespace sinew::formats {

// The unit of a file's times, which FBX 7.7 and later may choose.
double ticks_per_second(const FbxScene& scene);

// The frame rate of the scene's timeline, if it states one.
std::optional<double> timeline_rate(const FbxScene& scene);
void set_timeline_rate(FbxScene& scene, double rate);

}  // namespace sinew::formats
