#pragma once

#include "pipeline/offline/run_recipe.hpp"

namespace sinew::report {

// A page also plots the least certain repairs, which needs a result whose steps were kept. To find
// flights that are no free fall, it solves the take.
void write_clean_report(const std::filesystem::path& path, const pipeline::Recipe& recipe,
                        const pipeline::RecipeResult& result, const std::filesystem::path& output);

// Which samples of a file were made and not measured, as JSON.
void write_filled_list(const std::filesystem::path& path, const formats::MarkerFile& file);

}  // namespace sinew::report
