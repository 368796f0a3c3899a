#pragma once

#include <filesystem>

#include "pipeline/simulation/simulated_take.hpp"

namespace sinew::pipeline {

// What it takes to calibrate the film's cameras anew: lenses.toml, which has no poses, and videos
// of a wand of 0, 160 and 500 mm in wand/, and of an L-frame of 400 by 300 mm in floor/.
void write_practice(const SimulatedTake& take, const sim::Film& film,
                    const sim::FilmOptions& options, const std::filesystem::path& folder,
                    const std::function<void(double share_done)>& progress);

// All that it may write.
std::vector<std::filesystem::path> practice_files(const Rig& rig);

}  // namespace sinew::pipeline
