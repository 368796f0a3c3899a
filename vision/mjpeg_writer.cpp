#include "vision/mjpeg_writer.hpp"

#include <cerrno>
#include <cmath>
#include <opencv2/imgcodecs.hpp>
#include <system_error>

#include "formats/file.hpp"
#include "vision/sources/mats.hpp"

namespace sinew::vision {
namespace {

constexpr int kJpegQuality = 75;
// Many readers take an AVI file's sizes as signed.
constexpr std::size_t kMostAviBytes = 2000U << 20U;
constexpr std::uint32_t kTicksPerFrame = 1000;
constexpr std::uint32_t kHasIndex = 0x10;
constexpr std::uint32_t kKeyFrame = 0x10;

// Little-endian, 32 bits each.
template <class... Numbers>
std::string words(Numbers... numbers) {
  std::string bytes;
  for (const std::uint32_t word : {static_cast<std::uint32_t>(numbers)...}) {
    for (unsigned shift = 0; shift < 32; shift += 8) bytes += static_cast<char>(word >> shift);
  }
  return bytes;
}

std::string chunk(const std::string& tag, const std::string& body) {
  return tag + words(body.size()) + body;
}

}  // namespace

MjpegWriter::MjpegWriter(std::filesystem::path path, const VideoFormat& format)
    : path_(std::move(path)), format_(format), file_(path_, std::ios::binary) {
  put(header());
}

// Everything before the first image.
std::string MjpegWriter::header() const {
  const int width = format_.width;
  const int height = format_.height;
  const std::string file_header = words(std::lround(1e6 / format_.rate), 0, 0, kHasIndex, frames_,
                                        0, 1, 0, width, height, 0, 0, 0, 0);
  const std::string stream_header =
      "vidsMJPG" + words(0, 0, 0, kTicksPerFrame, std::lround(format_.rate * kTicksPerFrame), 0,
                         frames_, 0, -1, 0, 0, width | height << 16);
  const std::string bitmap_header =
      words(40, width, height, 1 | 24 << 16) + "MJPG" + words(3 * width * height, 0, 0, 0, 0);
  const std::string stream = "strl" + chunk("strh", stream_header) + chunk("strf", bitmap_header);
  const std::string body =
      "AVI " + chunk("LIST", "hdrl" + chunk("avih", file_header) + chunk("LIST", stream)) + "LIST" +
      words(4 + image_bytes_) + "movi";
  return "RIFF" + words(body.size() + image_bytes_ + 8 + index_.size()) + body;
}

void MjpegWriter::put(const std::string& bytes) {
  if (!file_.write(bytes.data(), std::ssize(bytes)).flush()) {
    throw formats::FileError(path_, "cannot be written: " + std::generic_category().message(errno));
  }
}

void MjpegWriter::write(const ImageView& image, int channels) {
  const cv::Mat pixels = mat_of(image, CV_8UC(channels));
  cv::imencode(".jpg", pixels, jpeg_, {cv::IMWRITE_JPEG_QUALITY, kJpegQuality});
  std::string bytes = chunk("00dc", {jpeg_.begin(), jpeg_.end()});
  bytes.resize(bytes.size() + bytes.size() % 2);
  if (image_bytes_ + bytes.size() + index_.size() > kMostAviBytes) {
    throw formats::FileError(path_,
                             "the video would pass the limit of 2000 MiB; film a shorter take");
  }
  put(bytes);
  index_ += "00dc" + words(kKeyFrame, 4 + image_bytes_, jpeg_.size());
  image_bytes_ += bytes.size();
  frames_ += 1;
}

void MjpegWriter::finish() {
  put(chunk("idx1", index_));
  file_.seekp(0);
  put(header());
}

}  // namespace sinew::vision
