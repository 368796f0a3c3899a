#pragma once

#include <filesystem>

#include "core/time/timecode.hpp"
#include "formats/media/media_list.hpp"

namespace sinew::formats {

// Writes a take's first `seconds` of a sound as a broadcast WAV, with silence where it has none.
// Its samples are kept as they are, unless it would drift by half a millisecond. Throws FileError.
void cut_sound(const Medium& sound, const std::filesystem::path& output, double seconds,
               const Timecode& start);

}  // namespace sinew::formats
