#include "vision/blob_splitter.hpp"

#include <algorithm>

namespace sinew::vision {
namespace {

// Of the light at the lower of the peaks on either side.
constexpr float kWidestWaist = 0.7F;
// A part that is less round or less bright is a piece of a streak, or noise.
constexpr double kLongestPart = 1.5;
constexpr double kFaintestPartShare = 0.1;
constexpr std::int64_t kFaintestMeanWeight = 8;

}  // namespace

void BlobSplitter::find_waists() {
  waists_.clear();
  std::size_t peak = 0;
  std::size_t low = 0;
  for (std::size_t at = 1; at < profile_.size(); ++at) {
    if (low > peak && profile_[low] < kWidestWaist * std::min(profile_[peak], profile_[at])) {
      // The bottom of the parabola through the three.
      const float before = profile_[low - 1] - profile_[low];
      const float after = profile_[low + 1] - profile_[low];
      waists_.push_back(low + (before - after) / (2 * (before + after)));
      peak = low = at;
    } else if (profile_[at] >= profile_[peak]) {
      peak = low = at;
    } else if (profile_[at] < profile_[low]) {
      low = at;
    }
  }
}

std::span<const Centroid> BlobSplitter::split(const ImageView& image, int threshold,
                                              const BlobMoments& blob,
                                              std::span<const PixelRun> runs) {
  if (blob.w < kFaintestMeanWeight * blob.area) return {};
  const Vec2 axis = blob.long_axis();
  double start = HUGE_VAL;
  double end = -HUGE_VAL;
  for (const PixelRun& run : runs) {
    for (const int x : {run.begin, run.end - 1}) {
      start = std::min(start, axis.dot(Vec2(x, run.y)));
      end = std::max(end, axis.dot(Vec2(x, run.y)));
    }
  }
  const auto for_each_pixel = [&](auto use) {
    for (const PixelRun& run : runs) {
      for (int x = run.begin; x < run.end; ++x) use(x, run.y, axis.dot(Vec2(x, run.y)) - start + 1);
    }
  };
  profile_.assign(static_cast<std::size_t>(end - start) + 4, 0);
  for_each_pixel([&](int x, int y, double place) {
    const auto step = static_cast<int>(place);
    const double weight = image.row(y)[x] - threshold;
    profile_[step] += weight * (step + 1 - place);
    profile_[step + 1] += weight * (place - step);
  });
  find_waists();
  if (waists_.empty()) return {};

  parts_.assign(waists_.size() + 1, {});
  for_each_pixel([&](int x, int y, double place) {
    const auto part = std::ranges::lower_bound(waists_, place) - waists_.begin();
    parts_[part].add({y, x, x + 1}, image.row(y), threshold);
  });
  centroids_.clear();
  for (const BlobMoments& part : parts_) {
    if (part.w < kFaintestPartShare * blob.w) return {};
    if (centroids_.emplace_back(part.centroid()).elongation > kLongestPart) return {};
  }
  return centroids_;
}

}  // namespace sinew::vision
