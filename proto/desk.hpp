#pragma once

#include <string_view>

namespace sinew {

inline constexpr std::string_view kDeskRoute = "/v1/desk";

}  // namespace sinew
