#pragma once

#include <toml++/toml.h>

#include <string_view>

namespace sinew {

// toml::parse, which limits how deep brackets nest but runs out of stack on a key of very many
// parts. This throws toml::parse_error for that too.
toml::table parse_toml(std::string_view text);

}  // namespace sinew
