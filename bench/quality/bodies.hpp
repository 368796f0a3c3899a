#pragma once

#include "bench/quality/figures.hpp"
#include "pipeline/offline/run_recipe.hpp"

namespace sinew {

// Whether the take's solve is of the right body, and whether that holds once the names mean nothing
// and, for a whole body, once the markers of some limbs are gone.
void measure_bodies(const RecipeResult& solved, bool is_whole_body, Figures& figures);

}  // namespace sinew
