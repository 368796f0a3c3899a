#include "vision/frame_source.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <fstream>
#include <stdexcept>

#include "formats/calibration/rig_file.hpp"
#include "formats/file.hpp"
#include "formats/input_file.hpp"
#include "vision/sources/sources.hpp"
#include "vision/v4l2/device_source.hpp"

namespace sinew::vision {
namespace {

// An AVI is a row of chunks that state their sizes. FFmpeg would play what there is of them.
void check_avi_is_whole(const std::filesystem::path& path) {
  constexpr std::uint32_t kUnknownSize = 0xFFFFFFFF;
  if (std::error_code error; !is_regular_file(path, error)) return;
  const std::uintmax_t size = std::filesystem::file_size(path);
  std::ifstream file(path, std::ios::binary);
  std::array<char, 8> header{};
  std::uintmax_t end = 0;
  while (file.read(header.data(), header.size()) && std::string_view(header.data(), 4) == "RIFF") {
    std::uint32_t body = 0;
    for (std::size_t i = header.size(); i-- > 4;) {
      body = (body << 8) | static_cast<unsigned char>(header[i]);
    }
    if (body == kUnknownSize) return;
    end += header.size() + body;
    if (end > size) {
      throw formats::FileError(path,
                               fmt::format("it is cut short: it has {} of {} bytes", size, end));
    }
    end += body % 2;
    file.seekg(static_cast<std::streamoff>(end));
  }
}

std::unique_ptr<FrameSource> open_recorded_images(const Camera& camera) {
  if (is_image_sequence(camera.source)) return open_image_sequence(camera);
  std::ignore = formats::InputFile(camera.source);
  return camera.capture.uses_opencv.value_or(false) ? open_with_opencv(camera)
                                                    : open_with_ffmpeg(camera);
}

}  // namespace

std::unique_ptr<FrameSource> open_video(const Camera& camera) {
  const bool uses_opencv = camera.capture.uses_opencv.value_or(false);
  switch (formats::kind_of_source(camera.source)) {
    case formats::SourceKind::kFile:
      return open_recorded_images(camera);
    case formats::SourceKind::kDevice:
      return uses_opencv ? open_with_opencv(camera) : open_device(camera);
    case formats::SourceKind::kUrl:
      return uses_opencv ? open_with_opencv(camera) : open_with_ffmpeg(camera);
    case formats::SourceKind::kPipeline:
      return open_with_opencv(camera);
    case formats::SourceKind::kNode:
      break;
  }
  throw formats::FileError(camera.source, "a node sends centroids, and no images");
}

std::unique_ptr<FrameSource> open_checked_video(const Camera& camera) {
  if (camera.source.empty()) throw std::runtime_error("the rig gives it no source");
  auto source = open_video(camera);
  const VideoFormat format = source->format();
  if (!format.live) check_avi_is_whole(camera.source);
  if (camera.lens.width != 0 &&
      (format.width != camera.lens.width || format.height != camera.lens.height)) {
    throw formats::FileError(
        redacted_source(camera.source),
        fmt::format("its images are {}x{}, but the rig is calibrated for {}x{}", format.width,
                    format.height, camera.lens.width, camera.lens.height));
  }
  return source;
}

}  // namespace sinew::vision
