#pragma once

#include "formats/tables/table_header.hpp"

namespace sinew::formats {

// Finds the markers, the frame number and the time among titles such as "time (ms)" and
// "LASI X (mm)", in any order. False, with the header unchanged, if they are no titles of markers.
// `lines` has just read them.
bool read_column_titles(const std::vector<std::string>& titles, const LineReader& lines,
                        TableHeader& header);

}  // namespace sinew::formats
