#include "vision/sources/grey_decoder.hpp"

#include <turbojpeg.h>

#include <algorithm>
#include <array>

namespace sinew::vision {
namespace {

using Layout = PixelFormat::Layout;

// Planar formats start with their brightness, and a Bayer pattern serves as grey for white markers.
constexpr auto kPixelFormats = std::to_array<PixelFormat>({
    {"MJPG", "", Layout::kJpeg},
    {"JPEG", "", Layout::kJpeg},
    {"GREY", "GRAY8"},
    {"YU12", "I420"},
    {"YV12", "YV12"},
    {"NV12", "NV12"},
    {"NV21", "NV21"},
    {"422P", "Y42B"},
    {"YM24", "Y444"},
    {"YUYV", "YUY2", Layout::kByte, 2},
    {"YVYU", "YVYU", Layout::kByte, 2},
    {"UYVY", "UYVY", Layout::kByte, 2, 1},
    {"Y10", "", Layout::kWord, 2, 2},
    {"Y12", "", Layout::kWord, 2, 4},
    {"Y16", "GRAY16_LE", Layout::kWord, 2, 8},
    {"BGR3", "BGR", Layout::kColour, 3},
    {"RGB3", "RGB", Layout::kColour, 3},
    {"XR24", "BGRx", Layout::kColour, 4},
    {"AR24", "BGRA", Layout::kColour, 4},
    {"XB24", "RGBx", Layout::kColour, 4},
    {"AB24", "RGBA", Layout::kColour, 4},
    {"BA81"},
    {"GBRG"},
    {"GRBG"},
    {"RGGB"},
});

// Many webcams pad their images, which draws a warning too, and does no harm.
bool jpeg_call_failed(tjhandle jpeg, int status) {
  if (status == 0) return false;
  if (tjGetErrorCode(jpeg) != TJERR_WARNING) return true;
  const std::string_view warning = tjGetErrorStr2(jpeg);
  return std::ranges::any_of(std::array{"remature end", "bad ", "instead of"}, [&](auto words) {
    return warning.find(words) != std::string_view::npos;
  });
}

std::optional<std::pair<int, int>> jpeg_size_by(tjhandle jpeg,
                                                std::span<const std::uint8_t> bytes) {
  std::pair size(0, 0);
  int sampling = 0;
  int colours = 0;
  // Unusual chroma sampling is an error here, but not in decoding to grey.
  tjDecompressHeader3(jpeg, bytes.data(), bytes.size(), &size.first, &size.second, &sampling,
                      &colours);
  return size.first > 0 && size.second > 0 ? std::optional(size) : std::nullopt;
}

}  // namespace

std::span<const PixelFormat> pixel_formats() { return kPixelFormats; }

const PixelFormat* find_pixel_format(std::string_view name) {
  for (const PixelFormat& format : kPixelFormats) {
    if (!name.empty() && (format.code == name || format.gstreamer_name == name)) return &format;
  }
  return nullptr;
}

std::optional<std::pair<int, int>> jpeg_size(std::span<const std::uint8_t> bytes) {
  const std::unique_ptr<void, int (*)(void*)> jpeg(tjInitDecompress(), tjDestroy);
  return jpeg_size_by(jpeg.get(), bytes);
}

GreyDecoder::GreyDecoder(const PixelFormat& format, int width, int height, int stride)
    : format_(format),
      width_(width),
      height_(height),
      stride_(std::max(stride, width * format.bytes)),
      jpeg_(tjInitDecompress(), tjDestroy) {}

bool GreyDecoder::decode_jpeg(std::span<const std::uint8_t> bytes) {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  // Only the first warning is told, so a harmless one could hide that the image is cut off.
  const bool whole =
      text.rfind("\xFF\xD9") != std::string_view::npos &&
      jpeg_size_by(jpeg_.get(), bytes) == std::pair(width_, height_) &&
      !jpeg_call_failed(jpeg_.get(),
                        tjDecompress2(jpeg_.get(), bytes.data(), bytes.size(), grey_.data(), width_,
                                      width_, height_, TJPF_GRAY, 0));
  // After an error, the library can be left in the middle of the image.
  if (!whole) jpeg_.reset(tjInitDecompress());
  return whole;
}

void GreyDecoder::convert_row(const std::uint8_t* from, std::uint8_t* to) const {
  const auto convert = [&, step = format_.bytes, end = to + width_](auto grey_of) {
    for (; to != end; from += step) *to++ = grey_of(from);
  };
  const int offset = format_.offset;
  if (format_.layout == Layout::kByte) {
    convert([=](const std::uint8_t* pixel) { return pixel[offset]; });
  } else if (format_.layout == Layout::kWord) {
    convert([=](const std::uint8_t* pixel) { return (pixel[0] + 256 * pixel[1]) >> offset; });
  } else {
    convert([](const std::uint8_t* pixel) { return (pixel[0] + 2 * pixel[1] + pixel[2]) / 4; });
  }
}

std::optional<ImageView> GreyDecoder::decode(std::span<const std::uint8_t> bytes) {
  const bool is_jpeg = format_.layout == Layout::kJpeg;
  const std::ptrdiff_t stride = stride_;
  if (!is_jpeg && std::ssize(bytes) < stride * (height_ - 1) + width_ * format_.bytes) {
    return std::nullopt;
  }
  if (!is_jpeg && format_.bytes == 1) return ImageView{bytes.data(), width_, height_, stride};
  grey_.resize(static_cast<std::size_t>(width_) * height_);
  if (is_jpeg && !decode_jpeg(bytes)) return std::nullopt;
  for (std::ptrdiff_t y = 0; y < height_ && !is_jpeg; ++y) {
    convert_row(&bytes[y * stride], &grey_[y * width_]);
  }
  return ImageView{grey_.data(), width_, height_, width_};
}

}  // namespace sinew::vision
