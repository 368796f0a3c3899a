#include "formats/text/words.hpp"
#include "platform/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>

namespace sinew::formats {
namespace {

bool is_blank(char letter) { return static_cast<unsigned char>(letter) <= ' '; }

std::optional<double> parse_plain_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

}  // namespace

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
  const char* first = std::ranges::find_if_not(text, is_blank);
  const char* last = std::ranges::find_if(first, text.end(), is_blank);
  text = {last, text.end()};
  return {first, last};
}

std::string on_one_line(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, is_blank, ' ');
  return line;
}

std::string_view first_bytes(std::string_view text, std::size_t most) {
  while (most > 0 && most < text.size() && (static_cast<unsigned char>(text[most]) & 0xC0U) == 0x80)
    --most;
  return text.substr(0, most);
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  return fmt::format("\"{}{}\"", platform::as_utf8(on_one_line(text.substr(0, kLongest))),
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

}  // namespace sinew::formats
