#include "core/reconstruct/timing/image_tracks.hpp"

#include <algorithm>
#include <cmath>

namespace sinew::inline core {
namespace {

constexpr int kNoDot = PixelIndex::kNone;
constexpr double kRoundElongation = 1.2;
// As seen from the camera, in radians a second and a second squared: 15 m/s and 150 m/s² at 4 m.
constexpr double kFastestRotation = 3.75;
constexpr double kHardestSwerve = 37;
// Blobs are not followed across a longer gap, in periods.
constexpr double kLongestLink = 3.5;
constexpr float kSwerveKept = 0.7F;
constexpr double kFarthestIdeal = 50;

}  // namespace

Dot dot_of(const Centroid& centroid, const Vec2& ideal_px) {
  const double elongation = std::max(centroid.elongation, 1.0);
  const double extent_px = std::sqrt(std::max(centroid.area_px, 0.0) * elongation / kPi);
  const double smear_px = elongation > kRoundElongation ? extent_px * (1 - 1 / elongation) : 0;
  return {ideal_px.cast<float>(), static_cast<float>(extent_px), static_cast<float>(smear_px)};
}

ImageTracks::ImageTracks(const Camera& camera, double rate, std::size_t images_kept)
    : undistorter_(camera.lens),
      focal_px_(camera.lens.focal.mean()),
      corner_late_(rate * camera.readout_s.dot(camera.lens.from_middle({0, 0}))),
      late_per_px_(rate * camera.readout_s.cwiseProduct(camera.lens.from_middle({1, 1}) -
                                                        camera.lens.from_middle({0, 0}))),
      reach_px_(static_cast<float>(focal_px_ * std::min(kFastestRotation / rate, 0.1))),
      swerve_px_(static_cast<float>(2 + focal_px_ * std::min(kHardestSwerve / square(rate), 0.02))),
      images_kept_(images_kept) {}

std::size_t ImageTracks::nearest_image(double time) const {
  std::size_t at = images_.size() - 1;
  while (at > 0 && images_[at].time + images_[at - 1].time > 2 * time) --at;
  return at;
}

void ImageTracks::accept_offers(DotImage& old, DotImage& young, bool firm) {
  std::ranges::sort(offers_, {}, &Offer::squared_px);
  for (const auto& [squared_px, from, to] : offers_) {
    if (old.dots[from].after != kNoDot || young.dots[to].before != kNoDot) continue;
    old.dots[from].after = to;
    young.dots[to].before = from;
    young.dots[to].firm = firm;
  }
  offers_.clear();
}

void ImageTracks::link_by_speed(const DotImage* oldest, const DotImage& older, DotImage& old,
                                DotImage& young) {
  const auto gap = static_cast<float>(young.time - old.time);
  const auto pace = static_cast<float>(gap / (old.time - older.time));
  const float radius = swerve_px_ * gap * std::sqrt(period());
  const bool is_even = oldest != nullptr && young.time - oldest->time < 3.5 * period();
  for (int from = 0; from < std::ssize(old.dots); ++from) {
    Dot& dot = old.dots[from];
    if (dot.before == kNoDot) continue;
    const Dot& earlier = older.dots[dot.before];
    const Pixel step = dot.pixel - earlier.pixel;
    Pixel expected = dot.pixel + pace * step;
    if (is_even && dot.firm && earlier.before != kNoDot) {
      expected += kSwerveKept * (step - earlier.pixel + oldest->dots[earlier.before].pixel);
    }
    indices_[0].for_each_near(expected, radius, [&](int to, float squared) {
      // Most blobs are just where they were expected, and need not queue.
      if (squared > 1 || dot.after != kNoDot || young.dots[to].before != kNoDot) {
        offers_.push_back({dot.firm ? squared : 4 * squared, from, to});
        return;
      }
      dot.after = to;
      young.dots[to].before = from;
      young.dots[to].firm = true;
    });
  }
  accept_offers(old, young, true);
}

// A blob that moves farther in a frame than its neighbours are away shows by its even steps.
void ImageTracks::link_in_threes(DotImage& older, DotImage& old, DotImage& young) {
  const auto pace = static_cast<float>((old.time - older.time) / (young.time - old.time));
  const auto origin_of = [&](int from, int to) {
    const Pixel& middle = old.dots[from].pixel;
    const Pixel expected = middle - pace * (young.dots[to].pixel - middle);
    const int origin = indices_[2].nearest(expected, swerve_px_ * period(), [&](int at, float) {
      const int after = older.dots[at].after;
      return after == kNoDot || (!old.dots[after].firm && old.dots[after].after == kNoDot);
    });
    return std::pair(origin,
                     origin == kNoDot ? 0 : (older.dots[origin].pixel - expected).squaredNorm());
  };
  for (int to = 0; to < std::ssize(young.dots); ++to) {
    if (young.dots[to].before != kNoDot) continue;
    indices_[1].for_each_near(young.dots[to].pixel, reach_px_ * period(), [&](int from, float) {
      if (old.dots[from].after != kNoDot || old.dots[from].firm) return;
      const auto [origin, squared] = origin_of(from, to);
      if (origin != kNoDot) offers_.push_back({squared, from, to});
    });
  }
  std::ranges::sort(offers_, {}, &Offer::squared_px);
  for (const auto& [squared_px, from, to] : offers_) {
    Dot& middle = old.dots[from];
    if (middle.after != kNoDot || young.dots[to].before != kNoDot) continue;
    const int origin = origin_of(from, to).first;
    if (origin == kNoDot) continue;
    if (middle.before != kNoDot) older.dots[middle.before].after = kNoDot;
    if (older.dots[origin].after != kNoDot) old.dots[older.dots[origin].after].before = kNoDot;
    older.dots[origin].after = from;
    middle.before = origin;
    middle.after = to;
    young.dots[to].before = from;
    young.dots[to].firm = middle.firm = true;
  }
  offers_.clear();
}

void ImageTracks::link_by_nearness(DotImage& old, DotImage& young) {
  for (int to = 0; to < std::ssize(young.dots); ++to) {
    if (young.dots[to].before != kNoDot) continue;
    indices_[1].for_each_near(young.dots[to].pixel, reach_px_ * period(),
                              [&](int from, float squared) {
                                if (old.dots[from].after == kNoDot)
                                  offers_.push_back({squared, from, to});
                              });
  }
  accept_offers(old, young, false);
}

void ImageTracks::add(double time, std::span<const Centroid> centroids, bool link) {
  while (!images_.empty() && images_.back().time >= time) {
    images_.pop_back();
    indexed_ = 0;
  }
  DotImage image{time};
  if (images_.size() >= images_kept_) {
    image.dots = std::move(images_.front().dots);
    image.dots.clear();
    images_.pop_front();
  }
  for (const Centroid& centroid : centroids) {
    const Vec2 ideal = undistorter_.to_ideal(centroid.pixel);
    if (ideal.squaredNorm() < square(kFarthestIdeal)) {
      image.dots.push_back(dot_of(centroid, focal_px_ * ideal));
      image.dots.back().late = static_cast<float>(corner_late_ + late_per_px_.dot(centroid.pixel));
    }
  }
  const auto gap = static_cast<float>(images_.empty() ? period_ : time - images_.back().time);
  if (!link || images_.empty() || gap > kLongestLink * period()) indexed_ = 0;
  // It follows the usual gap, and hardly notices one lost image.
  period_ = std::clamp(gap, period_ / 1.1F, period_ * 1.1F);
  if (indexed_ == 0 && !images_.empty()) {
    for (Dot& dot : images_.back().dots) dot.after = kNoDot;
  }
  images_.push_back(std::move(image));
  if (!link) return;

  const auto back = images_.rbegin();
  std::swap(indices_[2], indices_[1]);
  std::swap(indices_[1], indices_[0]);
  indices_[0].build(back[0].dots);
  indexed_ = std::min(indexed_ + 1, indices_.size());
  if (indexed_ >= 3) {
    link_by_speed(images_.size() > 3 ? &back[3] : nullptr, back[2], back[1], back[0]);
    link_in_threes(back[2], back[1], back[0]);
  }
  if (indexed_ >= 2) link_by_nearness(back[1], back[0]);
}

}  // namespace sinew::inline core
