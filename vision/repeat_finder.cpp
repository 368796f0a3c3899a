#include "vision/repeat_finder.hpp"

#include <algorithm>

namespace sinew::vision {
namespace {

Vec2 middle_of_blobs(std::span<const Centroid> blobs) {
  Vec2 sum = Vec2::Zero();
  for (const Centroid& blob : blobs) sum += blob.pixel;
  return sum / blobs.size();
}

}  // namespace

bool RepeatFinder::is_repeat(std::span<const Centroid> blobs) {
  constexpr double kMotionPx = 0.1;
  if (!blobs.empty() && std::ranges::equal(blobs, last_, {}, &Centroid::pixel, &Centroid::pixel)) {
    return were_moving_ || (format_.live && !format_.predicted);
  }
  if (!blobs.empty() && blobs.size() == last_.size()) {
    were_moving_ = (middle_of_blobs(blobs) - middle_of_blobs(last_)).norm() > kMotionPx;
  }
  last_.assign(blobs.begin(), blobs.end());
  return false;
}

}  // namespace sinew::vision
