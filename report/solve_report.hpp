#pragma once

#include "pipeline/offline/run_recipe.hpp"

namespace sinew::report {

// `outputs` has each actor's file, and then each prop's. It does nothing for an empty path.
void write_solve_report(const std::filesystem::path& path, const pipeline::RecipeResult& result,
                        std::span<const std::string> outputs, bool live);

}  // namespace sinew::report
