#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sinew {

// Blanks and padding are passed over. Nothing if there is any other letter that is no digit of it.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace sinew
