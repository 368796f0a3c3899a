#include "vision/blob_detector.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace sinew::vision {
namespace {

constexpr std::size_t kMostRuns = 1U << 16U;

}  // namespace

std::array<std::pair<int, int>, kSampledPixels> sampled_pixels(int width, int height) {
  constexpr int kGrid = 7;
  std::array<std::pair<int, int>, kGrid * kGrid> pixels;
  for (int i = 0; i < kGrid * kGrid; ++i)
    pixels[i] = {(2 * (i % kGrid) + 1) * width / (2 * kGrid),
                 (2 * (i / kGrid) + 1) * height / (2 * kGrid)};
  return pixels;
}

std::array<std::uint8_t, kSampledPixels> sampled_levels(const ImageView& image) {
  std::array<std::uint8_t, kSampledPixels> sample{};
  if (image.width == 0 || image.height == 0) return sample;
  std::ranges::transform(
      sampled_pixels(image.width, image.height), sample.begin(),
      [&](const std::pair<int, int>& at) { return image.row(at.second)[at.first]; });
  std::ranges::sort(sample);
  return sample;
}

std::uint8_t threshold_for(const ImageView& image) {
  constexpr int kContrast = 16;
  constexpr int kNoiseDeviations = 6;
  const std::array sample = sampled_levels(image);
  const int background = sample[sample.size() / 2];
  // From the dark side, which markers and lamps leave alone.
  const int deviation = background - sample[sample.size() / 6];
  return std::min(background + kContrast + kNoiseDeviations * deviation, (background + 255) / 2);
}

BlobDetector::BlobDetector(const BlobOptions& options)
    : options_(options),
      mask_(options.masks),
      runs_(kMostRuns),
      earlier_(kMostRuns),
      blob_of_run_(kMostRuns),
      later_(kMostRuns) {
  ends_.reserve(options.max_blobs);
  blobs_.reserve(options.max_blobs);
  centroids_.reserve(options.max_blobs + 1);
}

std::uint32_t BlobDetector::first_run_of(std::uint32_t run) {
  while (earlier_[run] != run) run = earlier_[run] = earlier_[earlier_[run]];
  return run;
}

void BlobDetector::join_touching_runs(std::uint32_t count) {
  // The first run that is not wholly before the place above the current one.
  std::uint32_t above = 0;
  for (std::uint32_t current = 0; current < count; ++current) {
    const PixelRun& run = runs_[current];
    earlier_[current] = current;
    while (runs_[above].y < run.y - 1 || (runs_[above].y < run.y && runs_[above].end < run.begin)) {
      ++above;
    }
    for (auto other = above; runs_[other].y < run.y && runs_[other].begin <= run.end; ++other) {
      const std::uint32_t a = first_run_of(other);
      const std::uint32_t b = first_run_of(current);
      earlier_[std::max(a, b)] = std::min(a, b);
    }
  }
}

std::span<const PixelRun> BlobDetector::runs_of(std::uint32_t blob) {
  auto [run, last] = ends_[blob];
  for (own_runs_.assign(1, runs_[run]); run != last;) own_runs_.push_back(runs_[run = later_[run]]);
  return own_runs_;
}

void BlobDetector::keep(const Centroid& centroid) {
  if (!mask_.covers(centroid.pixel)) centroids_.push_back(centroid);
}

const std::vector<Centroid>& BlobDetector::detect(const ImageView& image, std::uint8_t threshold) {
  const std::optional<std::size_t> found = find_runs(image, threshold, runs_);
  const auto count = static_cast<std::uint32_t>(found.value_or(0));
  join_touching_runs(count);
  blobs_.clear();
  ends_.clear();
  for (std::uint32_t run = 0; run < count; ++run) {
    if (earlier_[run] == run) {
      blob_of_run_[run] = blobs_.size();
      blobs_.emplace_back();
      ends_.emplace_back(run, run);
    } else {
      blob_of_run_[run] = blob_of_run_[earlier_[run]];
      later_[std::exchange(ends_[blob_of_run_[run]].second, run)] = run;
    }
    blobs_[blob_of_run_[run]].add(runs_[run], image.row(runs_[run].y), threshold);
  }
  centroids_.clear();
  largest_ = {};
  for (std::uint32_t index = 0; index < blobs_.size(); ++index) {
    const BlobMoments& blob = blobs_[index];
    if (blob.area > largest_.area_px && !mask_.covers(blob.centroid().pixel))
      largest_ = blob.centroid();
    if (blob.area < options_.min_area_px || blob.area > options_.max_area_px) continue;
    const Centroid centroid = blob.centroid();
    std::span<const Centroid> parts;
    if (options_.split && BlobSplitter::may_be_merged(centroid)) {
      parts = splitter_.split(image, threshold, blob, runs_of(index));
    }
    if (parts.empty()) keep(centroid);
    for (const Centroid& part : parts) keep(part);
    if (centroids_.size() > options_.max_blobs) break;
  }
  overexposed_ = !found || centroids_.size() > options_.max_blobs;
  if (overexposed_) centroids_.clear();
  return centroids_;
}

}  // namespace sinew::vision
