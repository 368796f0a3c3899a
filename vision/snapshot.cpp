#include "vision/snapshot.hpp"

#include <opencv2/imgcodecs.hpp>

#include "vision/sources/mats.hpp"

namespace sinew::vision {
namespace {

Snapshot copy_of_rows(const ImageView& image, int channels) {
  Snapshot snapshot{{}, image.width, image.height, channels};
  snapshot.bytes.reserve(static_cast<std::size_t>(image.width) * image.height * channels);
  for (int y = 0; y < image.height; ++y)
    snapshot.bytes.insert(snapshot.bytes.end(), image.row(y),
                          image.row(y) + image.width * channels);
  return snapshot;
}

}  // namespace

Snapshot snapshot_of(FrameSource& source) {
  if (const auto jpeg = source.jpeg(); !jpeg.empty()) return {{jpeg.begin(), jpeg.end()}};
  if (const auto colour = source.retrieve_colour()) return copy_of_rows(colour->bytes, 3);
  const std::optional<ImageView> grey = source.retrieve();
  return grey ? copy_of_rows(*grey, 1) : Snapshot();
}

Snapshot decoded(Snapshot snapshot) {
  if (snapshot.channels > 0 || snapshot.bytes.empty()) return snapshot;
  const cv::Mat image =
      cv::imdecode(snapshot.bytes, cv::IMREAD_COLOR | cv::IMREAD_IGNORE_ORIENTATION);
  return copy_of_rows(image.empty() ? ImageView() : view_of(image), 3);
}

}  // namespace sinew::vision
