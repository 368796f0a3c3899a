#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace sinew::vision {

// A Huffman code, and what it stands for.
struct JpegCode {
  // 0 if the bits begin no code.
  std::uint8_t length = 0;
  std::uint8_t symbol = 0;
};

class HuffmanTable {
 public:
  // From the counts of codes of each length, and their symbols. False if they are no code.
  bool build(std::span<const std::uint8_t, 16> counts, std::span<const std::uint8_t> symbols);

  // The code at the top of these bits.
  JpegCode decode(std::uint64_t bits) const {
    const JpegCode code = short_codes_[bits >> (64 - kShortBits)];
    return code.length != 0 ? code : long_code(bits);
  }

 private:
  static constexpr unsigned kShortBits = 9;

  JpegCode long_code(std::uint64_t bits) const;

  std::array<JpegCode, 1U << kShortBits> short_codes_{};
  // Each with the end of its range of 16 bits.
  std::vector<std::pair<std::uint32_t, JpegCode>> long_codes_;
};

// What a baseline JPEG says before its one scan.
struct JpegHeader {
  struct Component {
    // Its blocks in a unit of the scan.
    int across = 1;
    int down = 1;
    std::size_t dc_table = 0;
    std::size_t ac_table = 0;
  };

  int width = 0;
  int height = 0;
  // Brightness is the first.
  std::vector<Component> components;
  // Of brightness, in zigzag order.
  std::array<int, 64> steps{};
  // DC 0 to 3, then AC 0 to 3.
  std::array<HuffmanTable, 8> tables;
  // In units; 0 if the scan never restarts.
  int restart_interval = 0;
  // Where the scan starts.
  std::size_t size = 0;
};

// Nothing for any other kind of JPEG, such as a progressive one, or if it is damaged.
std::optional<JpegHeader> read_jpeg_header(std::span<const std::uint8_t> bytes);

}  // namespace sinew::vision
