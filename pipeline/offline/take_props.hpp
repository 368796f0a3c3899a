#pragma once

#include "pipeline/offline/take.hpp"

// Props in a take that has actors too. Those that cannot be mistaken are found before the actors,
// and the others among the points that the actors leave.
namespace sinew::pipeline {

// Blanks the points that it uses. A prop that has to wait for the actors is given no frames.
// Those that the file was recorded with come after those that are given.
std::vector<PropPerformance> find_sure_props(std::span<const Prop> given, formats::MarkerFile& file,
                                             bool live);

// Finds those that have not been seen yet among the unnamed points of a labelled take, and gives
// all their markers columns in it. Throws FileError if one is in no frame.
void name_props(std::vector<PropPerformance>& props, MarkerTake& take,
                const std::filesystem::path& path, bool live);

// With a column for each marker of each prop at its end, named as in "Sword:Tip".
MarkerTake with_prop_markers(const MarkerTake& take, std::span<const PropPerformance> props);

// A file's points in the axes and units of the take made from it, without those of its actors.
MarkerTake points_off_actors(MarkerTake points, const Take& take);

// Once the actors are found: turns the sure props to +Y up, and finds the others. Throws FileError
// if one is in no frame.
void place_props(Take& take, bool live);

}  // namespace sinew::pipeline
