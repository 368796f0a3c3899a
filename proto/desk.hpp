#pragma once

#include <string_view>

namespace sinew::proto {

inline constexpr std::string_view kDeskRoute = "/v1/desk";

}  // namespace sinew::proto
