#pragma once

#include <toml++/toml.h>

#include <string_view>

namespace sinew::formats {

// toml::parse, which limits how deep brackets nest but runs out of stack on a key of very many
// parts. This throws toml::parse_error for that too.
toml::table parse_toml(std::string_view text);

// The place of the last letter of the string or comment that starts at `start`.
std::size_t end_of_quoted(std::string_view text, std::size_t start);

}  // namespace sinew::formats
