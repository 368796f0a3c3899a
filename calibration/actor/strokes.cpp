#include "calibration/actor/strokes.hpp"

#include <algorithm>
#include <cmath>

#include "calibration/wand_finder.hpp"

namespace sinew::calibration {
namespace {

// As angles: a marker's speed, and how it changes, in a room of usual size.
constexpr double kFastestRadPerS = 0.8;
constexpr double kHardestRadPerS2 = 6;
constexpr double kShortestStrokeRad = 0.012;

// The nearest, unless another is nearly as near.
std::optional<std::size_t> sure_blob(std::span<const Centroid> blobs, const Vec2& expected,
                                     double gate_px) {
  std::optional<std::size_t> nearest;
  double least = INFINITY;
  double next = INFINITY;
  for (std::size_t i = 0; i < blobs.size(); ++i) {
    const double squared = (blobs[i].pixel - expected).squaredNorm();
    next = std::min(next, std::max(least, squared));
    if (squared >= least) continue;
    least = squared;
    nearest = i;
  }
  return least < square(gate_px) && 2.25 * least < next ? nearest : std::nullopt;
}

}  // namespace

Tracklets::Tracklets(std::span<const Exposure> exposures, Lens lens)
    : lens_(std::move(lens)), period_s_(period_of(exposures)) {
  for (const Exposure& exposure : exposures) {
    if (!times_s_.empty() && exposure.time_s <= times_s_.back()) continue;
    times_s_.push_back(exposure.time_s);
    follow(exposure.centroids);
  }
}

void Tracklets::follow(std::span<const Centroid> blobs) {
  const std::size_t image = present_.size();
  std::vector<std::vector<std::size_t>> claims(blobs.size());
  if (image > 0 && times_s_[image] - times_s_[image - 1] < 1.6 * period_s_) {
    for (const std::size_t index : present_.back()) {
      const std::vector<Vec2>& pixels = tracklets_[index].pixels;
      const bool has_speed = pixels.size() > 1;
      const Vec2 step = has_speed ? Vec2(pixels.back() - pixels[pixels.size() - 2]) : Vec2::Zero();
      const double gate =
          has_speed ? kHardestRadPerS2 * square(period_s_) : kFastestRadPerS * period_s_;
      if (const auto blob = sure_blob(blobs, pixels.back() + step, 2 + gate * lens_.focal.x()))
        claims[*blob].push_back(index);
    }
  }
  std::vector<std::size_t>& present = present_.emplace_back();
  double rise_px = 0;
  for (std::size_t i = 0; i < blobs.size(); ++i) {
    if (claims[i].size() == 1) {
      present.push_back(claims[i][0]);
      rise_px += std::abs(blobs[i].pixel.y() - tracklets_[present.back()].pixels.back().y());
    } else {
      present.push_back(tracklets_.size());
      tracklets_.push_back({image});
    }
    tracklets_[present.back()].pixels.push_back(blobs[i].pixel);
  }
  liveliness_.push_back(std::sqrt(rise_px));
}

std::size_t Tracklets::image_at(double time_s) const {
  return std::ranges::upper_bound(times_s_, time_s) - times_s_.begin() - 1;
}

double Tracklets::liveliness_at(double time_s) const {
  return time_s >= first_s() && time_s < last_s() ? liveliness_[image_at(time_s) + 1] : 0;
}

std::vector<Stroke> Tracklets::strokes_at(double time_s) const {
  std::vector<Stroke> strokes;
  if (time_s < first_s() || time_s + kStrokeS + 1e-6 >= last_s()) return strokes;
  const std::size_t last = image_at(time_s + kStrokeS + 1e-6) + 1;
  for (const std::size_t index : present_[image_at(time_s)]) {
    const auto& [first, pixels] = tracklets_[index];
    if (first + pixels.size() <= last) continue;
    Stroke stroke{index, {}};
    double length = 0;
    for (std::size_t i = 0; i < stroke.rays.size(); ++i) {
      const double at_s = time_s + kStrokeS * i / (stroke.rays.size() - 1);
      const std::size_t image = image_at(at_s);
      const double share = (at_s - times_s_[image]) / (times_s_[image + 1] - times_s_[image]);
      stroke.rays[i] =
          lens_.to_ideal((1 - share) * pixels[image - first] + share * pixels[image + 1 - first])
              .homogeneous();
      length = std::max(length, (stroke.rays[i] - stroke.rays[0]).norm());
    }
    if (length > kShortestStrokeRad) strokes.push_back(stroke);
  }
  if (strokes.empty()) return strokes;
  const auto row = [](const Stroke& stroke) { return stroke.rays[2].y(); };
  const auto [highest, lowest] = std::ranges::minmax(strokes, {}, row);
  for (Stroke& stroke : strokes)
    stroke.level = (row(stroke) - row(highest)) / (row(lowest) - row(highest) + 1e-9);
  return strokes;
}

void Tracklets::add_views(std::size_t tracklet, double time_s, double to_s,
                          TargetTrack& track) const {
  const auto& [first, pixels] = tracklets_[tracklet];
  for (std::size_t image = image_at(time_s); image <= image_at(time_s + kStrokeS) + 1; ++image)
    track.views.push_back({times_s_[image] - time_s + to_s, {pixels[image - first]}});
}

}  // namespace sinew::calibration
