#pragma once

#include "cli/jobs.hpp"
#include "pipeline/clean_take.hpp"

namespace sinew::cli {

// Logs what was repaired and what was left, and counts both.
void tell_cleaning(const CleanedTake& cleaned, const MarkerTake& take, Findings& findings);

Json cleaning_figures(const CleanedTake& cleaned, const MarkerTake& take);

// Each marker's repairs over time, and the least certain ones before and after.
std::vector<ReportSection> cleaning_plots(const CleanedTake& cleaned, const MarkerTake& before,
                                          const MarkerTake& after);

}  // namespace sinew::cli
