#pragma once

#include "core/camera/camera.hpp"
#include "core/reconstruct/stored_footage.hpp"

namespace sinew::inline core {

struct FoundStarts {
  // For each camera: what its times lack against the first camera's, in frames.
  std::vector<double> shifts;
  // How strong the best other shift is, as a share of that one. Near 1 on motion that repeats.
  std::vector<double> rivalry;
};

// Lines recordings up by votes over all of their first minute, between many pairs of cameras. On
// motion that repeats, a short stretch fits one repetition as well as another; the whole fits best
// at the true offset.
FoundStarts find_starts(const Rig& rig, const StoredFootage& footage, const Timetable& times,
                        double rate);

}  // namespace sinew::inline core
