#pragma once

#include <memory>

#include "server/inputs/input.hpp"

// Inputs that loop a recording in real time. The frames' index keeps counting, and the first frame
// of each later lap is a cut. All throw std::invalid_argument for a recording without frames, or
// with a rate outside 1 to 10,000 Hz.
namespace sinew::server {

// A take for each actor, in that actor's order of markers. `strays` has as many frames, or none.
std::unique_ptr<Input> play_markers(std::vector<MarkerTake> takes, MarkerTake strays = {});

// Without the take's names.
std::unique_ptr<Input> play_points(MarkerTake take);

std::unique_ptr<Input> play_motion(Motion motion);

}  // namespace sinew::server
