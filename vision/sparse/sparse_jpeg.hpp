#pragma once

#include "vision/image.hpp"
#include "vision/sparse/jpeg_header.hpp"

namespace sinew::vision {

// Decodes only those blocks of a JPEG that may be brighter than a threshold. On a dark stage that
// is about one in a hundred; of the others, only the codes are passed over.
class SparseJpeg {
 public:
  // Makes the image black. False if the JPEG is not baseline, not of this size or not whole, which
  // is for a full decoder to judge.
  bool scan(std::span<const std::uint8_t> bytes, int width, int height);

  // Decodes the block that has this pixel.
  void draw_at(int x, int y) { draw(static_cast<std::size_t>(y / 8) * columns_ + x / 8); }
  // False, with nothing drawn, if so many blocks may be above it that a full decoder is faster.
  bool draw_above(int threshold);

  // Valid until the next scan.
  ImageView image() const {
    return {pixels_.data(), header_->width, header_->height,
            8 * static_cast<std::ptrdiff_t>(columns_)};
  }

 private:
  struct Block {
    // In bits.
    std::uint32_t ac_start = 0;
    std::int32_t dc = 0;
  };

  bool take_header(std::span<const std::uint8_t> bytes, int width, int height);
  bool unstuff(std::span<const std::uint8_t> scan);
  bool pass_blocks();
  void draw(std::size_t block);
  std::uint8_t* corner_of(std::size_t block) {
    return &pixels_[8 * (block / columns_ * 8 * columns_ + block % columns_)];
  }

  std::optional<JpegHeader> header_;
  std::vector<std::uint8_t> header_bytes_;
  // Of blocks, up to whole units.
  std::size_t columns_ = 0;
  std::size_t rows_ = 0;
  // The scan without its stuffed bytes and markers, and where each restart begins in it.
  std::vector<std::uint8_t> bits_;
  std::vector<std::size_t> restarts_;
  std::vector<Block> blocks_;
  // No pixel of the block is brighter.
  std::vector<std::uint8_t> peaks_;
  std::vector<std::size_t> drawn_;
  std::vector<std::uint8_t> pixels_;
};

}  // namespace sinew::vision
