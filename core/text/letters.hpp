#pragma once

#include <string>
#include <string_view>

namespace sinew::inline core {

// Of the ASCII letters only.
std::string lower_case(std::string_view text);

}  // namespace sinew::inline core
