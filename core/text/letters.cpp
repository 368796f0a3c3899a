#include "core/text/letters.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace sinew {
namespace {

bool continues_letter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

// An overlong form, a surrogate or a number beyond Unicode, all of which Protobuf refuses.
bool is_forbidden(unsigned char first, unsigned char second) {
  return first < 0xC2 || (first == 0xE0 && second < 0xA0) || (first == 0xED && second >= 0xA0) ||
         (first == 0xF0 && second < 0x90) || (first == 0xF4 && second >= 0x90) || first > 0xF4;
}

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const auto ones = static_cast<std::size_t>(std::countl_one(static_cast<std::uint8_t>(text[0])));
    const std::size_t length = std::max<std::size_t>(ones, 1);
    if (ones == 1 || ones > 4 || length > text.size()) return false;
    if (!std::ranges::all_of(text.substr(1, length - 1), continues_letter)) return false;
    if (length > 1 && is_forbidden(text[0], text[1])) return false;
    text.remove_prefix(length);
  }
  return true;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string as_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  std::string converted;
  for (const char byte : text) append_utf8(converted, static_cast<unsigned char>(byte));
  return converted;
}

void append_utf8(std::string& text, char32_t code_point) {
  if (code_point < 0x80) {
    text += static_cast<char>(code_point);
    return;
  }
  unsigned more = 1;
  while (code_point >= (1U << (5 * more + 6))) ++more;
  text += static_cast<char>((0xFF80U >> more) | (code_point >> (6 * more)));
  while (more-- > 0) text += static_cast<char>(0x80U | ((code_point >> (6 * more)) & 0x3FU));
}

}  // namespace sinew
