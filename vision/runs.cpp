#include "vision/runs.hpp"

#include <array>
#include <bit>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vision/runs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sinew::vision::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// A word has one bit per pixel. Dark pixels are passed over two words at a time.
constexpr int kWord = 64;
constexpr int kBlock = 2 * kWord;
using Bytes = hn::CappedTag<std::uint8_t, kWord>;

HWY_INLINE bool is_dark(const std::uint8_t* block, hn::Vec<Bytes> threshold) {
  const Bytes bytes;
  auto brightest = hn::LoadU(bytes, block);
#pragma GCC unroll 8
  for (std::size_t x = hn::Lanes(bytes); x < kBlock; x += hn::Lanes(bytes)) {
    brightest = hn::Max(brightest, hn::LoadU(bytes, block + x));
  }
  return hn::AllFalse(bytes, hn::Gt(brightest, threshold));
}

HWY_INLINE std::uint64_t lit_bits(const std::uint8_t* word, hn::Vec<Bytes> threshold) {
  static_assert(std::endian::native == std::endian::little);
  const Bytes bytes;
  std::uint64_t lit = 0;
#pragma GCC unroll 4
  for (std::size_t x = 0; x < kWord; x += hn::Lanes(bytes)) {
    std::uint64_t bits = 0;
    hn::StoreMaskBits(bytes, hn::Gt(hn::LoadU(bytes, word + x), threshold),
                      reinterpret_cast<std::uint8_t*>(&bits));
    lit |= bits << x;
  }
  return lit;
}

// Turns words of lit bits into runs.
struct RunWriter {
  PixelRun* next;
  bool open = false;

  HWY_INLINE void add(std::uint64_t lit, int x, int y) {
    for (std::uint64_t edges = lit ^ (lit << 1U | (open ? 1U : 0U)); edges != 0;
         edges &= edges - 1) {
      const int edge = x + std::countr_zero(edges);
      if (open) {
        (next++)->end = edge;
      } else {
        *next = {y, edge, edge};
      }
      open = !open;
    }
  }
};

std::optional<std::size_t> scan_rows(const ImageView& image, std::uint8_t level,
                                     std::span<PixelRun> runs) {
  const auto threshold = hn::Set(Bytes(), level);
  const int width = image.width;
  const int whole_blocks_end = width - width % kBlock;
  // The end of a row is copied here, so that nothing past the image is read.
  std::array<std::uint8_t, kBlock> tail{};
  RunWriter writer{runs.data()};
  for (int y = 0; y < image.height; ++y) {
    if (runs.data() + runs.size() - writer.next < (width + 1) / 2) return std::nullopt;
    const std::uint8_t* row = image.row(y);
    if (whole_blocks_end < width) {
      std::memcpy(tail.data(), row + whole_blocks_end, width - whole_blocks_end);
    }
    for (int x = 0; x < width; x += kBlock) {
      // Nearly all the time goes here, so the loop does nothing else.
      if (!writer.open) {
        while (x < whole_blocks_end && is_dark(row + x, threshold)) x += kBlock;
        if (x == width) break;
      }
      const std::uint8_t* block = x < whole_blocks_end ? row + x : tail.data();
      writer.add(lit_bits(block, threshold), x, y);
      writer.add(lit_bits(block + kWord, threshold), x + kWord, y);
    }
    writer.add(0, width, y);
  }
  return writer.next - runs.data();
}

}  // namespace
}  // namespace sinew::vision::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew::vision {

HWY_EXPORT(scan_rows);

std::optional<std::size_t> find_runs(const ImageView& image, std::uint8_t threshold,
                                     std::span<PixelRun> runs) {
  return HWY_DYNAMIC_DISPATCH(scan_rows)(image, threshold, runs);
}

}  // namespace sinew::vision
#endif
