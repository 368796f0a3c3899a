#include "vision/lit/spot_finder.hpp"

#include <algorithm>
#include <cmath>

#include "core/camera/spotted_image.hpp"
#include "core/math/statistics.hpp"
#include "vision/lit/contrast.hpp"

namespace sinew::vision {
namespace {

// Grey levels: well above a webcam's noise, and under a white marker's lead over a light shirt.
constexpr int kLeastContrast = 14;
constexpr std::size_t kMostContrastRuns = 1U << 17U;
constexpr std::size_t kFewestMoving = 3;
constexpr std::size_t kMostStillSpots = 200;
// A shin's length.
constexpr double kLinkDiameters = 30;
// Each image teaches every 8th row of the background.
constexpr int kFollowedRows = 8;
constexpr int kFollowedLevels = 4;

bool is_peak(const ImageView& image, int x, int y) {
  const std::uint8_t* at = image.row(y) + x;
  const std::uint8_t* above = at - image.stride;
  const std::uint8_t* below = at + image.stride;
  return *at >= at[1] && *at >= at[-1] &&
         *at >= std::max({above[-1], above[0], above[1], below[-1], below[0], below[1]});
}

// The places are in the order of their rows.
std::ptrdiff_t count_near(std::span<const Vec2> places, const Vec2& pixel, double radius_px) {
  const auto row = [](const Vec2& place) { return place.y(); };
  return std::count_if(
      std::ranges::lower_bound(places, pixel.y() - radius_px, {}, row),
      std::ranges::lower_bound(places, pixel.y() + radius_px, {}, row),
      [&](const Vec2& place) { return (place - pixel).squaredNorm() < square(radius_px); });
}

}  // namespace

SpotFinder::SpotFinder(int width, int height, std::span<const PixelBox> masks)
    : radius_(std::max(5, std::max(width, height) / 180)),
      mask_(masks),
      gauge_(radius_, kLeastContrast),
      contrast_(static_cast<std::size_t>(width) * height),
      runs_(kMostContrastRuns),
      whole_{0, 0, width, height},
      open_(whole_) {}

void SpotFinder::measure_peaks(const ImageView& image) {
  write_contrast(image, background_.data(), {radius_, kLeastContrast, open_}, contrast_.data());
  const ImageView contrast{contrast_.data(), image.width, image.height, image.width};
  spots_.clear();
  for (const PixelRun& run : std::span(runs_).first(find_runs(contrast, 0, runs_).value_or(0))) {
    for (int x = run.begin; x < run.end; ++x) {
      if (contrast.row(run.y)[x] == 0 || !is_peak(image, x, run.y)) continue;
      // Most peaks are of a room's patterns, and this spares measuring them.
      const int peak = image.row(run.y)[x];
      const bool is_old =
          std::abs(peak - background_[run.y * contrast.stride + x]) < kLeastContrast;
      if (is_old && !is_as_bright(peak, contrast.row(run.y)[x])) continue;
      const auto spot = gauge_.measure(image, x, run.y, contrast_.data(), background_.data());
      if (spot && !mask_.covers(spot->centroid.pixel)) spots_.push_back(*spot);
    }
  }
  sift_still_spots();
  std::ranges::stable_sort(spots_, std::greater(), &LitSpot::prominence);
  spots_.resize(std::min(spots_.size(), kMostBlobs));
}

// The background learns slowly what a body has uncovered, but such spots stay where they are. And
// many still spots close together are a pattern.
void SpotFinder::sift_still_spots() {
  constexpr double kStillPx = 0.5;
  constexpr std::ptrdiff_t kFewestInPattern = 7;
  std::vector<Vec2> all;
  std::vector<Vec2> still;
  std::ranges::sort(spots_, {}, [](const LitSpot& spot) { return spot.centroid.pixel.y(); });
  for (LitSpot& spot : spots_) {
    spot.is_new = spot.is_new && count_near(places_before_, spot.centroid.pixel, kStillPx) == 0;
    all.push_back(spot.centroid.pixel);
    if (!spot.is_new) still.push_back(spot.centroid.pixel);
  }
  std::erase_if(spots_, [&](const LitSpot& spot) {
    return count_near(still, spot.centroid.pixel, 3.0 * radius_) >= kFewestInPattern &&
           spot.prominence < 0.8 * usual_prominence_;
  });
  places_before_ = std::move(all);
}

std::pair<int, int> SpotFinder::new_spots() const {
  std::pair<int, int> sums;
  for (const LitSpot& spot : spots_) {
    if (spot.is_new) sums = {sums.first + 1, sums.second + spot.prominence};
  }
  return sums;
}

void SpotFinder::learn_from_new_spots() {
  std::vector<double> peaks;
  std::vector<double> areas;
  std::vector<double> prominences;
  std::vector<Vec2> places;
  for (const LitSpot& spot : spots_) {
    if (!spot.is_new || spot.prominence < 3 * kLeastContrast / 2) continue;
    peaks.push_back(spot.peak);
    prominences.push_back(spot.prominence);
    areas.push_back(spot.centroid.area_px);
    places.push_back(spot.centroid.pixel);
  }
  if (places.size() < kFewestMoving) return;
  const double pace = anchors_.empty() ? 1 : 0.1;
  usual_peak_ = std::lerp(usual_peak_, median(std::move(peaks)), pace);
  usual_area_px_ = std::lerp(usual_area_px_, median(std::move(areas)), pace);
  usual_prominence_ = std::lerp(usual_prominence_, quantile(std::move(prominences), 0.7), pace);
  anchors_ = std::move(places);
}

bool SpotFinder::is_as_bright(int peak, int prominence) const {
  return peak > 0.75 * usual_peak_ && prominence > 0.4 * usual_prominence_;
}

bool SpotFinder::is_like_a_marker(const LitSpot& spot) const {
  const double size = spot.centroid.area_px / usual_area_px_;
  // A nearer marker is larger, but no dimmer. A streak is dimmer, but no thicker.
  const bool is_thick = size / spot.centroid.elongation > 1.4;
  if (size < 0.45 || (is_thick && spot.peak < 0.92 * usual_peak_)) return false;
  return spot.is_new ||
         (is_as_bright(spot.peak, spot.prominence) && size < 3 && spot.centroid.elongation < 2 &&
          count_near(room_, spot.centroid.pixel, 1) == 0);
}

void SpotFinder::keep_strongest() {
  for (const LitSpot& spot : spots_) {
    if (kept_.size() < kMostStillSpots) kept_.push_back(spot.centroid);
  }
}

void SpotFinder::keep_linked() {
  const double link_px = kLinkDiameters * std::sqrt(usual_area_px_ / kPi);
  std::vector<Vec2> linked = anchors_;
  std::vector<const LitSpot*> still;
  for (const LitSpot& spot : spots_) {
    if (!is_like_a_marker(spot)) continue;
    if (spot.is_new) {
      kept_.push_back(spot.centroid);
    } else {
      still.push_back(&spot);
    }
  }
  Eigen::AlignedBox2d reach;
  for (std::size_t next = 0; next < linked.size(); ++next) {
    const Vec2 from = linked[next];
    reach.extend(from);
    std::erase_if(still, [&](const LitSpot* spot) {
      if ((spot->centroid.pixel - from).squaredNorm() > square(link_px)) return false;
      linked.push_back(spot->centroid.pixel);
      kept_.push_back(spot->centroid);
      return true;
    });
  }
  if (open_ == whole_) {
    for (const LitSpot* spot : still) {
      if (reach.exteriorDistance(spot->centroid.pixel) > link_px)
        room_.push_back(spot->centroid.pixel);
    }
    std::ranges::sort(room_, {}, [](const Vec2& place) { return place.y(); });
  }
  const Eigen::Vector2i corner = (reach.min().array() - link_px).cast<int>();
  const Eigen::Vector2i size = (reach.sizes().array() + 2 * link_px).cast<int>();
  open_ = {corner.x(), corner.y(), size.x(), size.y()};
}

const std::vector<Centroid>& SpotFinder::find(const ImageView& image) {
  for (int y = static_cast<int>(background_.size()) / image.width; y < image.height; ++y)
    background_.insert(background_.end(), image.row(y), image.row(y) + image.width);
  measure_peaks(image);
  learn_from_new_spots();
  kept_.clear();
  if (anchors_.empty()) {
    keep_strongest();
  } else {
    keep_linked();
  }
  images_ = (images_ + 1) % kFollowedRows;
  follow_image(image, images_, kFollowedRows, kFollowedLevels, background_.data());
  return kept_;
}

}  // namespace sinew::vision
