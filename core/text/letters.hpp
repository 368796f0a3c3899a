#pragma once

#include <string>
#include <string_view>

namespace sinew {

// Of the ASCII letters only.
std::string lower_case(std::string_view text);

}  // namespace sinew
