#pragma once

#include <optional>
#include <span>
#include <vector>

namespace sinew::inline core {

// Where things happen in a sound of one channel. Times are from its first sample.

// The start of its one sharpest sound, such as a clap. Nothing if none stands out from the rest.
std::optional<double> find_clap(std::span<const float> samples, double rate);

// The beats of music of 60 to 200 to the minute, by Ellis's dynamic programme (2007). None if it
// has no pulse.
std::vector<double> find_beats(std::span<const float> samples, double rate);

}  // namespace sinew::inline core
