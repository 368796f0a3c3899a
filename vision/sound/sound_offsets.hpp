#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sinew::vision {

// When each recording's first image was taken, in seconds after the first recording's, by what
// their sound tracks have in common. Absent where one has no sound, or none that fits at one offset
// alone. It is off by the time that sound takes from one camera to another.
std::vector<std::optional<double>> offsets_by_sound(std::span<const std::string> recordings);

}  // namespace sinew::vision
