#pragma once

#include "pipeline/edit/library.hpp"
#include "pipeline/offline/run_recipe.hpp"

namespace sinew::pipeline::edits {

// An edit file as the source of a recipe, which runs to kRetarget. Each of its actors is one of the
// result's. Throws FileError or WrongSettings.
RecipeResult run_edits(const Recipe& recipe, const RecipeHooks& hooks,
                       const formats::TomlFile& file, Library& library);

// run_edits() or run_recipe(), by the kind of its take.
RecipeResult run_source(const Recipe& recipe, const RecipeHooks& hooks = {});

}  // namespace sinew::pipeline::edits
