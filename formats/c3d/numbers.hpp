#pragma once

#include <bit>
#include <cstdint>
#include <string>

namespace sinew::formats::c3d {

inline constexpr std::size_t kBlock = 512;
// The second byte of every C3D file.
inline constexpr char kKey = 0x50;
inline constexpr std::size_t kLargestWord = 65535;

inline constexpr std::size_t kHeaderEventsAt = 298;

// Whose numbers a file holds.
enum class Processor : std::uint8_t { kIntel = 84, kDec = 85, kMips = 86 };

inline unsigned read_byte(const char* bytes) { return static_cast<unsigned char>(*bytes); }

inline unsigned read_word(const char* bytes, Processor processor) {
  return processor == Processor::kMips ? read_byte(bytes) << 8U | read_byte(bytes + 1)
                                       : read_byte(bytes + 1) << 8U | read_byte(bytes);
}

inline float read_float(const char* bytes, Processor processor) {
  const std::uint32_t first = read_word(bytes, processor);
  const std::uint32_t second = read_word(bytes + 2, processor);
  if (processor == Processor::kIntel) return std::bit_cast<float>(second << 16U | first);
  const auto value = std::bit_cast<float>(first << 16U | second);
  if (processor == Processor::kMips) return value;
  // A DEC float's exponent is two more than IEEE's, and an exponent of 0 means zero.
  return (first & 0x7F80U) == 0 ? 0 : value / 4;
}

// Files are written with Intel's numbers.
inline void append_word(std::string& bytes, std::size_t word) {
  bytes += static_cast<char>(word & 0xFFU);
  bytes += static_cast<char>(word >> 8U & 0xFFU);
}

inline void append_float(std::string& bytes, double value) {
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(value));
  append_word(bytes, bits & 0xFFFFU);
  append_word(bytes, bits >> 16U);
}

}  // namespace sinew::formats::c3d
