// Blob detection beside OpenCV's usual way, and beside reading the image and no more.

#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "core/math/statistics.hpp"
#include "platform/this_process.hpp"
#include "sim/cameras/renderer.hpp"
#include "tests/support/namespaces.hpp"
#include "vision/blob_detector.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bench/blobs_bench.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sinew::HWY_NAMESPACE {
namespace {

// The size is a multiple of four vectors.
bool any_above(const std::uint8_t* pixels, std::size_t size, std::uint8_t threshold) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<std::uint8_t> bytes;
  const std::size_t lanes = hn::Lanes(bytes);
  auto brightest = hn::Zero(bytes);
  for (const std::uint8_t* at = pixels; at < pixels + size; at += 4 * lanes) {
    const auto first = hn::Max(hn::LoadU(bytes, at), hn::LoadU(bytes, at + lanes));
    const auto second = hn::Max(hn::LoadU(bytes, at + 2 * lanes), hn::LoadU(bytes, at + 3 * lanes));
    brightest = hn::Max(brightest, hn::Max(first, second));
  }
  return !hn::AllFalse(bytes, hn::Gt(brightest, hn::Set(bytes, threshold)));
}

}  // namespace
}  // namespace sinew::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sinew {
HWY_EXPORT(any_above);

namespace {

constexpr int kWidth = 1280;
constexpr int kHeight = 1024;
constexpr std::size_t kBlobs = 50;
constexpr std::uint8_t kThreshold = 28;

// One image per camera of a volume, so that none stays in the nearest caches.
std::vector<cv::Mat> spotted_images() {
  Random random(1);
  Renderer renderer(kWidth, kHeight, 1);
  std::vector<cv::Mat> images(8);
  for (cv::Mat& image : images) {
    std::vector<Spot> spots(kBlobs);
    for (std::size_t i = 0; i < kBlobs; ++i) {
      const Vec2 cell(i % 10 * 128, std::floor(i / 10.0) * 200);
      spots[i] = {cell + Vec2{random.uniform(10, 118), random.uniform(10, 190)},
                  random.uniform(1.5, 4)};
    }
    image.create(kHeight, kWidth, CV_8UC1);
    std::copy_n(renderer.render(spots).pixels, image.total(), image.data);
  }
  return images;
}

struct Contender {
  const char* name;
  // Says whether its result is right.
  std::function<bool(const cv::Mat&)> run;
  std::vector<double> times_us;
};

int compare() {
  cv::setNumThreads(0);
  BlobDetector detector;
  cv::Mat lit;
  std::vector<std::vector<cv::Point>> contours;
  const auto ours = [&](const cv::Mat& image) {
    return detector.detect({image.data, kWidth, kHeight, kWidth}).size() == kBlobs;
  };
  const auto opencv = [&](const cv::Mat& image) {
    cv::threshold(image, lit, kThreshold, 255, cv::THRESH_BINARY);
    cv::findContours(lit, contours, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
    return std::ranges::count_if(contours, [](const auto& contour) {
             return cv::moments(contour).m00 > 0;
           }) == kBlobs;
  };
  const auto scan = [](const cv::Mat& image) {
    return HWY_DYNAMIC_DISPATCH(any_above)(image.data, image.total(), kThreshold);
  };
  std::array<Contender, 3> contenders{{{"sinew", ours}, {"opencv", opencv}, {"bare scan", scan}}};

  // They take turns, so that other load on the machine falls on all alike.
  const std::vector<cv::Mat> images = spotted_images();
  for (int round = 0; round < 200; ++round) {
    for (Contender& contender : contenders) {
      // The first pass leaves the caches as this contender would have them.
      if (!std::ranges::all_of(images, contender.run)) {
        fmt::print(stderr, "{} missed a blob\n", contender.name);
        return 1;
      }
      const double started = cpu_seconds();
      std::ranges::for_each(images, contender.run);
      contender.times_us.push_back(1e6 * (cpu_seconds() - started) / images.size());
    }
  }
  const auto time_us = [&](std::size_t i) { return median(contenders[i].times_us); };
  fmt::print("{}x{} with {} blobs, median CPU time an image\n", kWidth, kHeight, kBlobs);
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    fmt::print("{:10} {:7.1f} us\n", contenders[i].name, time_us(i));
  }
  const double speed_up = time_us(1) / time_us(0);
  fmt::print("{:.2f} times OpenCV's speed (2.5 is required), {:.2f} times the bare scan's time\n",
             speed_up, time_us(0) / time_us(2));
  return speed_up >= 2.5 ? 0 : 1;
}

}  // namespace
}  // namespace sinew

int main() { return sinew::compare(); }
#endif
