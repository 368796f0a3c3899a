#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "vision/image.hpp"

namespace sinew::vision {

// How a camera's pixels lie in memory, as far as their brightness goes.
struct PixelFormat {
  enum class Layout : std::uint8_t { kJpeg, kByte, kWord, kPacked, kColour };

  // V4L2's name, and GStreamer's if it has one.
  std::string_view code;
  std::string_view gstreamer_name;
  Layout layout = Layout::kByte;
  // From one pixel to the next. Packed, from one group of pixels to the next, of which the last
  // byte has all their low bits.
  int bytes = 1;
  // Of a byte, its place in the pixel. Of a word, how many of its low bits are dropped at least.
  int offset = 0;
  // As cv::cvtColor makes it blue, green and red; -1 if it has no colour to give.
  int to_colour = -1;
};

// All that can be read. JPEG is first, as it leaves the most room on a shared bus.
std::span<const PixelFormat> pixel_formats();
// By either name, or null.
const PixelFormat* find_pixel_format(std::string_view name);

// Turns a camera's buffers into grey images of one size.
class GreyDecoder {
 public:
  // `stride` is the bytes from one row to the next, unless the format is JPEG.
  GreyDecoder(const PixelFormat& format, int width, int height, int stride);

  // Valid until the next call, and for as long as `bytes`. Nothing if the image is damaged.
  std::optional<ImageView> decode(std::span<const std::uint8_t> bytes);
  // The same in colour. Nothing if the format has none, either.
  std::optional<ColourView> decode_colour(std::span<const std::uint8_t> bytes);
  bool is_jpeg() const { return format_.layout == PixelFormat::Layout::kJpeg; }

 private:
  bool decode_jpeg(std::span<const std::uint8_t> bytes, int layout,
                   std::vector<std::uint8_t>& pixels);
  std::ptrdiff_t row_bytes() const;
  void fit_depth(std::span<const std::uint8_t> bytes);
  void convert_row(const std::uint8_t* from, std::uint8_t* to) const;

  PixelFormat format_;
  int width_;
  int height_;
  int stride_;
  std::unique_ptr<void, int (*)(void*)> jpeg_;
  std::vector<std::uint8_t> grey_, colour_;
};

}  // namespace sinew::vision
