#pragma once

#include "pipeline/offline/run_recipe.hpp"

// A result in words.
namespace sinew::pipeline {

// Logs what was decided about the take and what was repaired, and warns of the findings.
void log_result(const RecipeResult& result);

// Lines such as "virtual: PELO, PELA", one per reason.
std::vector<std::string> describe_left_out(const Take& take);

// As in "swap with LASI, 90% sure".
std::string describe(const cleanup::Repair& repair, const MarkerTake& take);
// The one or two that it changed.
std::vector<std::string> markers_of(const cleanup::Repair& repair, const MarkerTake& take);

}  // namespace sinew::pipeline
