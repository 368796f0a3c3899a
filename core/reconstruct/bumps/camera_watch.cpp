#include "core/reconstruct/bumps/camera_watch.hpp"

#include <algorithm>

namespace sinew::inline core {
namespace {

constexpr double kMemoryS = 0.1;
constexpr double kLeastMemoryFrames = 8;
constexpr double kLeastObservations = 6;
constexpr double kChanceNoisePx = 0.8;

std::size_t count_on_glimpses(const View& view, std::span<FoundPoint* const> points,
                              double tolerance_px) {
  constexpr float kWidestPx = 8;
  return std::ranges::count_if(points, [&](const FoundPoint* point) {
    const std::optional<View::Image> image = view.image_of(point->match.position());
    return image && view.index().nearest(image->pixel, kWidestPx, [&](int at, float squared) {
      return squared < square(tolerance_px + view.observations()[at].slack_px);
    }) != PixelIndex::kNone;
  });
}

}  // namespace

CameraWatch::CameraWatch(std::size_t cameras, double rate)
    : kept_(1 - 1 / std::max(kMemoryS * rate, kLeastMemoryFrames)), tallies_(cameras) {}

bool CameraWatch::has_evidence(std::size_t camera) const {
  return tallies_[camera].possible > kLeastObservations;
}

double CameraWatch::agreement(std::size_t camera) const {
  return tallies_[camera].agreeing / (tallies_[camera].possible + 1e-9);
}

bool CameraWatch::is_sound(std::size_t camera) const {
  return agreement(camera) > 0.6 && noise_px_ < kChanceNoisePx;
}

double CameraWatch::bias_px(std::size_t camera) const {
  // Few rays have a mean by chance.
  return tallies_[camera].residual_px.norm() / (tallies_[camera].rays + kLeastObservations);
}

void CameraWatch::observe(std::span<const View> views, std::span<FoundPoint* const> points,
                          double noise_px, double tolerance_px) {
  noise_px_ = noise_px;
  observations_ = glimpses_used_ = cameras_seeing_ = 0;
  shares_.clear();
  for (std::size_t camera = 0; camera < views.size(); ++camera) {
    const View& view = views[camera];
    std::size_t used = 0;
    std::size_t unused = 0;
    for (const Observation& observation : view.observations()) {
      used += observation.is_free() ? 0 : 1;
      unused += observation.is_free() && !observation.clutter ? 1 : 0;
    }
    std::size_t possible = used + std::min(unused, view.points_passed_over);
    if (view.left_out) {
      used = count_on_glimpses(view, points, tolerance_px);
      possible = std::min(used + unused, view.points_passed_over);
    } else {
      observations_ += used + unused;
      glimpses_used_ += used;
      cameras_seeing_ += used + unused > 0 ? 1 : 0;
    }
    Tally& tally = tallies_[camera];
    tally.agreeing = kept_ * tally.agreeing + static_cast<double>(used);
    tally.possible = kept_ * tally.possible + static_cast<double>(possible);
    tally.last =
        static_cast<double>(used) / static_cast<double>(std::max<std::size_t>(possible, 1));
    tally.rays *= kept_;
    tally.residual_px *= kept_;
    if (!view.left_out && has_evidence(camera)) shares_.push_back(agreement(camera));
  }
  for (const FoundPoint* point : points) {
    for (const Match::Ray& ray : point->match.rays()) {
      if (ray.observation->slack_px > tolerance_px) continue;
      tallies_[ray.camera].rays += 1;
      tallies_[ray.camera].residual_px += ray.residual_px;
    }
  }
  const auto middle = shares_.begin() + std::ssize(shares_) / 2;
  std::ranges::nth_element(shares_, middle);
  usual_ = shares_.empty() ? 0 : *middle;
}

}  // namespace sinew::inline core
