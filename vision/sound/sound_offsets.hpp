#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sinew::vision {

inline constexpr int kSoundHz = 4000;

// One channel at that rate, which is enough to compare recordings by.
struct SoundTrack {
  std::vector<float> samples;
  // Of the first, after the first image.
  double start_s = 0;
};

// Empty if the file has no sound. Throws FileError.
SoundTrack read_sound_track(const std::filesystem::path& path, double longest_s,
                            std::optional<int> channel_left_out = {});

// By how many seconds the second starts later. Nothing unless they fit at one offset alone.
std::optional<double> second_after_first(const SoundTrack& first, const SoundTrack& second);

// When each recording's first image was taken, in seconds after the first recording's, by what
// their sound tracks have in common. Absent where one has no sound, or none that fits at one offset
// alone. It is off by the time that sound takes from one camera to another.
std::vector<std::optional<double>> offsets_by_sound(std::span<const std::string> recordings);

}  // namespace sinew::vision
