#pragma once

#include <filesystem>

#include "pipeline/offline/recipe.hpp"
#include "server/service.hpp"

namespace sinew::server {

// A file that loops in real time: a take, with or without names, or a motion. Throws FileError.
// `setup` has the recipe's actors and props, and a casting; a motion with no character in that is
// shown on its own skeleton.
Show show_file(const pipeline::Recipe& recipe, pipeline::LiveSetup setup);

// BVH states neither its unit nor its up axis, so this guesses both, and says so.
Motion viewable_bvh(const std::filesystem::path& path, std::optional<UpAxis> up);

// An edit file. `character` is for its actors that have none, and may be empty.
Show show_edits(const std::filesystem::path& path, const std::string& character,
                CharacterCatalog& catalog);

}  // namespace sinew::server
