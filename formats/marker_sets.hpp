#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "core/body/actor.hpp"
#include "core/detect/set_layout.hpp"

namespace sinew::formats {

// Each set twice: by the names that it may have, and by the places that may be marked.
struct KnownSets {
  std::vector<MarkerSet> by_name;
  std::vector<SetLayout> by_place;
};

// Adds the set in a file, whose bones are those of the template `usual`. Throws FileError.
void read_marker_set(const std::filesystem::path& path, const Skeleton& usual, KnownSets& sets);

// The sets in formats/marker_sets/.
const std::vector<MarkerSet>& built_in_marker_sets();

// Throws std::invalid_argument if there is none of that name.
const MarkerSet& built_in_marker_set(std::string_view name);

// The same sets, for points that have no names.
const std::vector<SetLayout>& built_in_set_layouts();

}  // namespace sinew::formats
