#include "calibration/boards/board_footage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <opencv2/imgcodecs.hpp>

#include "calibration/boards/board_search.hpp"
#include "formats/file.hpp"
#include "vision/blob_stream.hpp"

namespace sinew::calibration {
namespace {

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

BoardFootage watch_board(const Camera& camera, const Board& board, const BoardWatch& watch) {
  auto opened =
      camera.lens.width > 0 ? vision::open_checked_video(camera) : vision::open_video(camera);
  vision::FrameSource& images = *opened;
  // It gives a recording's images their times.
  vision::BlobStream stamped(camera, std::move(opened));
  const vision::VideoFormat format = stamped.format();
  const auto stride = std::max<std::int64_t>(1, std::llround(format.rate / watch.most_rate));
  const double started = steady_seconds();
  BoardSearch search(board);
  for (std::int64_t count = 0; stamped.grab(); ++count) {
    const vision::ImageStamp stamp = stamped.stamp();
    const double now = steady_seconds();
    const double done = format.live ? (now - started) / watch.seconds
                                    : count / std::max<double>(count + 1, format.stated_frames);
    if (done >= 1 || !watch.go_on(done)) break;
    if (stamp.number.value_or(count) % stride != 0 || (format.live && search.is_busy())) continue;
    if (const std::optional<vision::ImageView> image = images.retrieve()) {
      search.start(format.live && !stamp.steady ? now : stamp.time_s.value_or(now), *image);
    }
  }
  return {search.finish(), format.width, format.height};
}

bool is_photograph(const std::filesystem::path& path) {
  constexpr std::array kKinds{".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".pgm", ".webp"};
  // A name with a % is the pattern of a sequence.
  return std::ranges::count(kKinds, formats::extension_of(path)) > 0 &&
         (path.string().find('%') == std::string::npos || std::filesystem::exists(path));
}

std::vector<std::filesystem::path> photographs_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> paths;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder)) {
    if (is_photograph(path) && !path.filename().string().starts_with('.')) paths.push_back(path);
  }
  if (paths.empty()) throw formats::FileError(folder, "the folder holds no images");
  std::ranges::sort(paths);
  return paths;
}

BoardFootage find_board_in(std::span<const std::filesystem::path> photographs, const Board& board,
                           const BoardWatch& watch) {
  constexpr std::uintmax_t kMostPhotographBytes = 256U << 20U;
  BoardFootage footage;
  BoardSearch search(board);
  for (std::size_t i = 0; i < photographs.size(); ++i) {
    if (!watch.go_on(static_cast<double>(i) / photographs.size())) break;
    std::string bytes = formats::read_file(photographs[i], kMostPhotographBytes);
    // The lens does not turn with the picture.
    const cv::Mat image = cv::imdecode(cv::Mat(1, bytes.size(), CV_8UC1, bytes.data()),
                                       cv::IMREAD_GRAYSCALE | cv::IMREAD_IGNORE_ORIENTATION);
    if (image.empty()) throw formats::FileError(photographs[i], "is not an image that can be read");
    if (i > 0 && (image.cols != footage.width || image.rows != footage.height)) {
      throw formats::FileError(photographs[i],
                               fmt::format("it is {}x{}, but the first image is {}x{}", image.cols,
                                           image.rows, footage.width, footage.height));
    }
    footage.width = image.cols;
    footage.height = image.rows;
    search.start(i, {image.data, image.cols, image.rows, static_cast<std::ptrdiff_t>(image.step)});
  }
  footage.track = search.finish();
  return footage;
}

}  // namespace sinew::calibration
