#include "vision/sources/grey_decoder.hpp"

#include <turbojpeg.h>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <array>
#include <bit>

namespace sinew::vision {
namespace {

using Layout = PixelFormat::Layout;

// Planar formats start with their brightness, and a Bayer pattern serves as grey for white markers.
constexpr auto kPixelFormats = std::to_array<PixelFormat>({
    {"MJPG", "", Layout::kJpeg},
    {"JPEG", "", Layout::kJpeg},
    {"GREY", "GRAY8"},
    {"YU12", "I420", Layout::kByte, 1, 0, cv::COLOR_YUV2BGR_I420},
    {"YV12", "YV12", Layout::kByte, 1, 0, cv::COLOR_YUV2BGR_YV12},
    {"NV12", "NV12", Layout::kByte, 1, 0, cv::COLOR_YUV2BGR_NV12},
    {"NV21", "NV21", Layout::kByte, 1, 0, cv::COLOR_YUV2BGR_NV21},
    {"422P", "Y42B"},
    {"YM24", "Y444"},
    {"NM12"},
    {"NM21"},
    {"YM12"},
    {"YUYV", "YUY2", Layout::kByte, 2, 0, cv::COLOR_YUV2BGR_YUY2},
    {"YVYU", "YVYU", Layout::kByte, 2, 0, cv::COLOR_YUV2BGR_YVYU},
    {"UYVY", "UYVY", Layout::kByte, 2, 1, cv::COLOR_YUV2BGR_UYVY},
    {"Y10", "", Layout::kWord, 2, 2},
    {"Y12", "", Layout::kWord, 2, 4},
    {"Y16", "GRAY16_LE", Layout::kWord, 2, 2},
    {"Y10P", "", Layout::kPacked, 5},
    {"Y12P", "", Layout::kPacked, 3},
    {"BGR3", "BGR", Layout::kColour, 3, 0, cv::COLOR_BGRA2BGR},
    {"RGB3", "RGB", Layout::kColour, 3, 0, cv::COLOR_RGB2BGR},
    {"XR24", "BGRx", Layout::kColour, 4, 0, cv::COLOR_BGRA2BGR},
    {"AR24", "BGRA", Layout::kColour, 4, 0, cv::COLOR_BGRA2BGR},
    {"XB24", "RGBx", Layout::kColour, 4, 0, cv::COLOR_RGBA2BGR},
    {"AB24", "RGBA", Layout::kColour, 4, 0, cv::COLOR_RGBA2BGR},
    {"BA81"},
    {"GBRG"},
    {"GRBG"},
    {"RGGB"},
    {"BG10", "", Layout::kWord, 2, 2},
    {"GB10", "", Layout::kWord, 2, 2},
    {"BA10", "", Layout::kWord, 2, 2},
    {"RG10", "", Layout::kWord, 2, 2},
    {"pBAA", "", Layout::kPacked, 5},
    {"pGAA", "", Layout::kPacked, 5},
    {"pgAA", "", Layout::kPacked, 5},
    {"pRAA", "", Layout::kPacked, 5},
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

std::optional<std::pair<int, int>> jpeg_size(tjhandle jpeg, std::span<const std::uint8_t> bytes) {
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

GreyDecoder::GreyDecoder(const PixelFormat& format, int width, int height, int stride)
    : format_(format),
      width_(width),
      height_(height),
      stride_(std::max<int>(stride, row_bytes())),
      jpeg_(tjInitDecompress(), tjDestroy) {}

std::ptrdiff_t GreyDecoder::row_bytes() const {
  const int group = format_.layout == Layout::kPacked ? format_.bytes - 1 : 1;
  return static_cast<std::ptrdiff_t>((width_ + group - 1) / group) * format_.bytes;
}

// Y16 need not use all of its bits, and does not say how many.
void GreyDecoder::fit_depth(std::span<const std::uint8_t> bytes) {
  unsigned high_bits = 0;
  for (std::ptrdiff_t y = 0; y < height_; ++y) {
    for (std::ptrdiff_t x = 0; x < width_; ++x) high_bits |= bytes[y * stride_ + 2 * x + 1];
  }
  format_.offset =
      std::max(format_.offset, static_cast<int>(std::bit_width(high_bits) + 1) / 2 * 2);
}

bool GreyDecoder::decode_jpeg(std::span<const std::uint8_t> bytes, int layout,
                              std::vector<std::uint8_t>& pixels) {
  pixels.resize(static_cast<std::size_t>(width_) * height_ * tjPixelSize[layout]);
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  // Only the first warning is told, so a harmless one could hide that the image is cut off.
  const bool whole =
      text.rfind("\xFF\xD9") != std::string_view::npos &&
      jpeg_size(jpeg_.get(), bytes) == std::pair(width_, height_) &&
      !jpeg_call_failed(jpeg_.get(), tjDecompress2(jpeg_.get(), bytes.data(), bytes.size(),
                                                   pixels.data(), width_, 0, height_, layout, 0));
  // After an error, the library can be left in the middle of the image.
  if (!whole) jpeg_.reset(tjInitDecompress());
  return whole;
}

void GreyDecoder::convert_row(const std::uint8_t* from, std::uint8_t* to) const {
  const auto convert = [&, step = format_.bytes, end = to + width_](auto grey_of) {
    for (; to != end; from += step) *to++ = grey_of(from);
  };
  const int offset = format_.offset;
  if (format_.layout == Layout::kPacked) {
    for (int x = 0; x < width_; ++x) to[x] = from[x + x / (format_.bytes - 1)];
  } else if (format_.layout == Layout::kByte) {
    convert([=](const std::uint8_t* pixel) { return pixel[offset]; });
  } else if (format_.layout == Layout::kWord) {
    convert([=](const std::uint8_t* pixel) { return (pixel[0] + 256 * pixel[1]) >> offset; });
  } else {
    convert([](const std::uint8_t* pixel) { return (pixel[0] + 2 * pixel[1] + pixel[2]) / 4; });
  }
}

std::optional<ImageView> GreyDecoder::decode(std::span<const std::uint8_t> bytes) {
  if (is_jpeg()) {
    if (!decode_jpeg(bytes, TJPF_GRAY, grey_)) return std::nullopt;
    return ImageView{grey_.data(), width_, height_, width_};
  }
  const std::ptrdiff_t stride = stride_;
  if (std::ssize(bytes) < stride * (height_ - 1) + row_bytes()) return std::nullopt;
  if (format_.bytes == 1) return ImageView{bytes.data(), width_, height_, stride};
  if (format_.code == "Y16" && format_.offset < 8) fit_depth(bytes);
  grey_.resize(static_cast<std::size_t>(width_) * height_);
  for (std::ptrdiff_t y = 0; y < height_; ++y) convert_row(&bytes[y * stride], &grey_[y * width_]);
  return ImageView{grey_.data(), width_, height_, width_};
}

std::optional<ColourView> GreyDecoder::decode_colour(std::span<const std::uint8_t> bytes) {
  if (is_jpeg()) {
    if (!decode_jpeg(bytes, TJPF_BGR, colour_)) return std::nullopt;
  } else {
    // Planes of colour lie below that of brightness.
    const int rows = format_.bytes == 1 ? 3 * height_ / 2 : height_;
    const bool is_halved = format_.layout == Layout::kByte && (width_ % 2 != 0 || height_ % 2 != 0);
    if (format_.to_colour < 0 || is_halved || std::ssize(bytes) < std::ptrdiff_t{stride_} * rows)
      return std::nullopt;
    colour_.resize(std::size_t{3} * width_ * height_);
    cv::cvtColor(cv::Mat(rows, width_, CV_8UC(format_.bytes),
                         const_cast<std::uint8_t*>(bytes.data()), stride_),
                 cv::Mat(height_, width_, CV_8UC3, colour_.data()), format_.to_colour);
  }
  return ColourView{{colour_.data(), width_, height_, std::ptrdiff_t{3} * width_}};
}

}  // namespace sinew::vision
