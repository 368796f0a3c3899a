#include "vision/sparse/jpeg_header.hpp"

#include <opencv2/imgcodecs.hpp>

#include <algorithm>
#include <numeric>

namespace sinew::vision {
namespace {

using JpegBytes = std::span<const std::uint8_t>;

int big_endian(JpegBytes bytes, std::size_t at) { return 256 * bytes[at] + bytes[at + 1]; }

class JpegHeaderReader {
 public:
  explicit JpegHeaderReader(JpegHeader start) : header_(std::move(start)) {}

  std::optional<JpegHeader> read(JpegBytes bytes) && {
    if (bytes.size() < 2 || big_endian(bytes, 0) != 0xFFD8) return std::nullopt;
    for (std::size_t at = 2; at + 4 <= bytes.size() && bytes[at] == 0xFF;) {
      const std::size_t length = big_endian(bytes, at + 2);
      if (length < 2 || at + 2 + length > bytes.size()) break;
      const std::uint8_t marker = bytes[at + 1];
      if (!read_segment(marker, bytes.subspan(at + 4, length - 2))) break;
      header_.size = at += 2 + length;
      if (marker == 0xDA) return std::move(header_);
    }
    return std::nullopt;
  }

 private:
  bool read_segment(std::uint8_t marker, JpegBytes body) {
    switch (marker) {
      case 0xC0:
        return read_frame(body);
      case 0xC4:
        return read_codes(body);
      case 0xDA:
        return read_scan(body);
      case 0xDB:
        for (; body.size() > 64 && body[0] < steps_.size(); body = body.subspan(65))
          std::copy_n(&body[1], 64, steps_.at(body[0]).begin());
        return body.empty();
      case 0xDD:
        header_.restart_interval = body.size() == 2 ? big_endian(body, 0) : 0;
        return true;
      default:
        // Comments and applications' own data, but for Adobe's, which may say that it is RGB.
        return marker >= 0xE0 && marker != 0xEE && marker != 0xFF;
    }
  }

  bool read_frame(JpegBytes body) {
    if (body.size() < 9 || body[0] != 8 || body.size() != 6 + 3U * body[5] ||
        (body[5] != 1 && body[5] != 3) || body[6] == 'R')
      return false;
    header_.height = big_endian(body, 1);
    header_.width = big_endian(body, 3);
    header_.components.clear();
    for (std::size_t at = 6; at < body.size(); at += 3) {
      const auto& part = header_.components.emplace_back(body[at + 1] / 16, body[at + 1] % 16);
      const auto& first = header_.components[0];
      if (part.across < 1 || part.down < 1 || part.across > first.across ||
          part.down > first.down || first.across * first.down > 4)
        return false;
    }
    if (body[5] == 1) header_.components[0] = {};
    steps_index_ = body[8];
    return steps_index_ < steps_.size();
  }

  bool read_codes(JpegBytes body) {
    while (body.size() >= 17) {
      const std::size_t count = std::accumulate(&body[1], &body[1] + 16, std::size_t{0});
      if (body[0] / 16 > 1 || body[0] % 16 > 3 || body.size() < 17 + count ||
          !header_.tables.at(body[0] / 16 * 4 + body[0] % 16)
               .build(body.subspan<1, 16>(), body.subspan(17, count)))
        return false;
      body = body.subspan(17 + count);
    }
    return body.empty();
  }

  bool read_scan(JpegBytes body) {
    const std::size_t count = header_.components.size();
    if (count == 0 || body.size() != 4 + 2 * count) return false;
    for (std::size_t i = 0; i < count; ++i) {
      header_.components[i].dc_table = body[2 + 2 * i] / 16 % 4;
      header_.components[i].ac_table = 4 + body[2 + 2 * i] % 4;
    }
    header_.steps = steps_.at(steps_index_);
    return header_.steps[0] > 0;
  }

  JpegHeader header_;
  std::array<std::array<int, 64>, 4> steps_{};
  std::size_t steps_index_ = 0;
};

// Webcams leave out their Huffman tables, and mean the standard's. Any encoder has those.
JpegHeader with_standard_tables() {
  std::vector<std::uint8_t> bytes;
  cv::imencode(".jpg", cv::Mat::zeros(8, 8, CV_8UC3), bytes);
  return {.tables = JpegHeaderReader({}).read(bytes).value().tables};
}

}  // namespace

bool HuffmanTable::build(std::span<const std::uint8_t, 16> counts,
                         std::span<const std::uint8_t> symbols) {
  *this = {};
  std::uint32_t start = 0;
  auto symbol = symbols.begin();
  for (std::uint8_t length = 1; length <= 16; ++length) {
    for (int i = 0; i < counts[length - 1]; ++i) {
      const std::uint32_t end = start + (1U << (16U - length));
      if (end > 1U << 16U) return false;
      const JpegCode code{length, *symbol++};
      if (length > kShortBits) {
        long_codes_.emplace_back(end, code);
      } else {
        std::fill_n(&short_codes_.at(start >> (16 - kShortBits)), 1U << (kShortBits - length),
                    code);
      }
      start = end;
    }
  }
  return true;
}

JpegCode HuffmanTable::long_code(std::uint64_t bits) const {
  const auto found = std::ranges::upper_bound(long_codes_, bits >> 48U, {},
                                              &std::pair<std::uint32_t, JpegCode>::first);
  return found == long_codes_.end() ? JpegCode() : found->second;
}

std::optional<JpegHeader> read_jpeg_header(std::span<const std::uint8_t> bytes) {
  static const JpegHeader standard = with_standard_tables();
  return JpegHeaderReader(standard).read(bytes);
}

}  // namespace sinew::vision
