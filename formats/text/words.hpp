#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/text/letters.hpp"

namespace sinew::formats {

// Without blanks, control characters and no-break spaces at either end.
std::string_view trimmed(std::string_view text);

// Takes the first blank-separated word off `text`. Empty when there is none.
std::string_view take_word(std::string_view& text);

// With a space for each control character, so that a name cannot break a row.
std::string on_one_line(std::string_view text);

// At most so many, and no part of a letter of UTF-8.
std::string_view first_bytes(std::string_view text, std::size_t most);

// A file's text as a message shows it: quoted, short and on one line.
std::string excerpt(std::string_view text);

// The whole of `text`, with a decimal point or comma. "nan" and "inf" are numbers too.
std::optional<double> parse_number(std::string_view text);

// Rounded to at most 15 decimals, with no exponent and no trailing zeros.
void append_number(std::string& text, double value, int decimals);

}  // namespace sinew::formats
