#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "core/time/take_start.hpp"
#include "formats/media/media_list.hpp"

namespace sinew::pipeline {

// Sound and video go along with what is made from a take. All of this throws FileError.

// The files that deliver_media() writes: none without media. It refuses media that are missing.
std::vector<std::filesystem::path> media_outputs(std::span<const formats::Medium> media,
                                                 const std::filesystem::path& output);

// Cuts each to an output's `seconds`, stamps it with that one's timecode, and lists them beside it.
void deliver_media(std::span<const formats::Medium> media, const std::filesystem::path& output,
                   const TakeStart& start, double seconds);

// For an output that has all of a take's frames, and is no delivery: a list that names the take's
// own files.
void refer_to_media(std::span<const formats::Medium> media, const std::filesystem::path& output);

}  // namespace sinew::pipeline
