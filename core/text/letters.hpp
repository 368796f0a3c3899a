#pragma once

#include <string>
#include <string_view>

namespace sinew {

// Of the ASCII letters only.
std::string lower_case(std::string_view text);

// The text itself if it is UTF-8, else what it says as Latin-1.
std::string as_utf8(std::string_view text);
void append_utf8(std::string& text, char32_t code_point);

}  // namespace sinew
