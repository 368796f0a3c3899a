#include "formats/text/base64.hpp"

#include <array>

namespace sinew {

std::optional<std::string> from_base64(std::string_view text) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::array<unsigned, 256> values{};
  values.fill(64);
  for (unsigned digit = 0; digit < kDigits.size(); ++digit) values[kDigits[digit]] = digit;
  std::string bytes;
  unsigned bits = 0;
  unsigned bit_count = 0;
  for (const unsigned char letter : text) {
    if (letter == '=' || letter <= ' ') continue;
    if (values[letter] == 64) return std::nullopt;
    bits = bits << 6U | values[letter];
    bit_count += 6;
    if (bit_count < 8) continue;
    bit_count -= 8;
    bytes += static_cast<char>(bits >> bit_count);
  }
  return bytes;
}

}  // namespace sinew
