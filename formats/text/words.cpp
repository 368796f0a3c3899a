#include "formats/text/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>

namespace sinew {
namespace {

bool is_blank(char letter) { return static_cast<unsigned char>(letter) <= ' '; }
bool continues_letter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const auto ones = static_cast<std::size_t>(std::countl_one(static_cast<std::uint8_t>(text[0])));
    const std::size_t length = std::max<std::size_t>(ones, 1);
    if (ones == 1 || ones > 4 || length > text.size()) return false;
    if (!std::ranges::all_of(text.substr(1, length - 1), continues_letter)) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::optional<double> parse_plain_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  while (!text.empty() && (is_blank(text.front()) || text.starts_with(kNoBreakSpace))) {
    text.remove_prefix(is_blank(text.front()) ? 1 : kNoBreakSpace.size());
  }
  while (!text.empty() && (is_blank(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(is_blank(text.back()) ? 1 : kNoBreakSpace.size());
  }
  return text;
}

std::string_view take_word(std::string_view& text) {
  const char* first =
      std::find_if_not(text.begin(), text.end(), [](char c) { return is_blank(c); });
  const char* last = std::find_if(first, text.end(), [](char c) { return is_blank(c); });
  text = {last, text.end()};
  return {first, last};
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

std::string on_one_line(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, is_blank, ' ');
  return line;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  return fmt::format("\"{}{}\"", as_utf8(on_one_line(text.substr(0, kLongest))),
                     text.size() > kLongest ? "..." : "");
}

std::optional<double> parse_number(std::string_view text) {
  if (const auto value = parse_plain_number(text)) return value;
  constexpr std::string_view kMinusSign = "\xE2\x88\x92";
  std::string plain(text.starts_with('+') ? text.substr(1) : text);
  if (plain.starts_with(kMinusSign)) plain.replace(0, kMinusSign.size(), 1, '-');
  std::ranges::replace(plain, ',', '.');
  return parse_plain_number(plain);
}

void append_number(std::string& text, double value, int decimals) {
  double scaled = std::abs(value);
  for (int i = 0; i < decimals; ++i) scaled *= 10;
  if (!std::isfinite(scaled) || scaled > 1e18) {
    text += fmt::format("{:.0f}", value);
    return;
  }
  // Whole-number arithmetic is several times faster than any general conversion.
  auto digits = static_cast<std::uint64_t>(std::llrint(scaled));
  const bool negative = value < 0 && digits != 0;
  for (; decimals > 0 && digits % 10 == 0; --decimals) digits /= 10;
  std::array<char, 24> buffer{};
  char* first = buffer.end();
  for (int place = -decimals; place <= 0 || digits != 0; ++place, digits /= 10) {
    if (place == 0 && decimals > 0) *--first = '.';
    *--first = static_cast<char>('0' + digits % 10);
  }
  if (negative) *--first = '-';
  text.append(first, static_cast<std::size_t>(buffer.end() - first));
}

}  // namespace sinew
