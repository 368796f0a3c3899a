#pragma once

#include <filesystem>
#include <vector>

#include "core/time/timecode.hpp"
#include "tests/support/namespaces.hpp"

// Sounds and pictures whose timing is known.
namespace sinew::test {

inline constexpr int kSampleRate = 48000;
using Samples = std::vector<float>;

// Linear timecode by SMPTE 12M, with none of the product's counting. `pace` is its generator's
// seconds in one of the recorder's.
Samples ltc_signal(Timecode::Digits start, double rate, bool drop_frame, double seconds,
                   double pace = 1);

// Quiet noise, with a clap at each of those times.
Samples claps(const std::vector<double>& times_s, double seconds);

// Returns the path. The channels are equally long.
std::string write_sound(const std::filesystem::path& path, const std::vector<Samples>& channels,
                        const Timecode& start = {});
std::vector<Samples> read_sound(const std::filesystem::path& path);

// When it is first louder than a quarter of the full scale.
double first_loud_s(const Samples& samples);

}  // namespace sinew::test
