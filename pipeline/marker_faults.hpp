#pragma once

#include <string>
#include <string_view>

#include "core/solve/marker_watch.hpp"
#include "core/text/notice.hpp"

namespace sinew::pipeline {

// As in "marker_fallen".
std::string_view name_of(MarkerFault::Kind kind);

// As in "LTOE has fallen off, and is left out of the solve".
std::string describe(const MarkerFault& fault, const Actor& actor);

Notice as_notice(const MarkerFault& fault, const Actor& actor);

}  // namespace sinew::pipeline
