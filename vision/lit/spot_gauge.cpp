#include "vision/lit/spot_gauge.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "vision/blob_moments.hpp"

namespace sinew::vision {
namespace {

// From where a spot has half its height to where it has faded.
constexpr double kSkirtPx = 2.2;

// Rises from 0 to 4 round the circle, as an angle would, at a tenth of the cost.
double quarter_turns(const Vec2& way) {
  const double share = way.y() / (way.cwiseAbs().sum() + 1e-9);
  if (way.x() < 0) return 2 - share;
  return share < 0 ? 4 + share : share;
}

Vec2 way_at(double quarters) {
  const double share = 1 - std::abs(std::fmod(quarters + 1, 4) - 2);
  return Vec2((quarters > 1 && quarters < 3 ? -1 : 1) * (1 - std::abs(share)), share).normalized();
}

}  // namespace

SpotGauge::SpotGauge(int radius, int least)
    : radius_(radius),
      least_(least),
      reach_(3 * radius),
      tried_(static_cast<std::size_t>(2 * reach_ + 1) * (2 * reach_ + 1)) {}

SpotGauge::Flood SpotGauge::flood(const ImageView& image, int x, int y, int level) {
  const int peak = image.row(y)[x];
  const int side = 2 * reach_ + 1;
  const auto most = static_cast<std::size_t>(4) * radius_ * radius_;
  std::ranges::fill(tried_, 0);
  tried_[reach_ * side + reach_] = 1;
  region_.assign(1, {x, y});
  for (std::size_t next = 0; next < region_.size(); ++next) {
    const Eigen::Vector2i at = region_[next];
    if (region_.size() > most || std::max(std::abs(at.x() - x), std::abs(at.y() - y)) >= reach_ ||
        std::min({at.x(), at.y(), image.width - 1 - at.x(), image.height - 1 - at.y()}) == 0)
      return Flood::kOpen;
    for (const auto& [dx, dy] : {std::pair(1, 0), {-1, 0}, {0, 1}, {0, -1}}) {
      const int value = image.row(at.y() + dy)[at.x() + dx];
      if (value > peak) return Flood::kUnderAnother;
      if (value > level &&
          std::exchange(tried_[(at.y() + dy - y + reach_) * side + at.x() + dx - x + reach_], 1) ==
              0)
        region_.emplace_back(at.x() + dx, at.y() + dy);
    }
  }
  return Flood::kClosed;
}

std::optional<SpotGauge::Ring> SpotGauge::ring_round(const ImageView& image, int level,
                                                     Centroid& shape) const {
  static const auto kWays = [] {
    std::array<Vec2, kRingPoints> ways;
    for (int i = 0; i < kRingPoints; ++i) ways[i] = way_at(4.0 * i / kRingPoints);
    return ways;
  }();
  BlobMoments moments;
  for (const Eigen::Vector2i& at : region_)
    moments.add({at.y(), at.x(), at.x() + 1}, image.row(at.y()), level);
  shape = moments.centroid();
  const double minor = std::sqrt(shape.area_px / (kPi * shape.elongation));
  if (minor > radius_) return std::nullopt;
  const Vec2 along = moments.long_axis();
  Ring ring{shape.pixel, {}, {}};
  ring.shape << (minor * shape.elongation + kSkirtPx) * along,
      (minor + kSkirtPx) * Vec2(-along.y(), along.x());
  for (int i = 0; i < kRingPoints; ++i) {
    const Vec2 at = ring.centre + ring.shape * kWays[i];
    if (at.minCoeff() < 0 || at.x() >= image.width - 1 || at.y() >= image.height - 1)
      return std::nullopt;
    const auto x = static_cast<int>(at.x());
    const auto y = static_cast<int>(at.y());
    const auto across = [&](const std::uint8_t* row) {
      return row[x] + (at.x() - x) * (row[x + 1] - row[x]);
    };
    const double upper = across(image.row(y));
    ring.levels[i] = static_cast<float>(upper + (at.y() - y) * (across(image.row(y + 1)) - upper));
  }
  return ring;
}

// Each pixel weighs the share of it that the marker covers. What lies behind it is taken from the
// ring, so that an edge which runs under the marker does not pull it to the brighter side.
Vec2 SpotGauge::middle_in(const Ring& ring, const ImageView& image, int peak) {
  const double marker = (peak + 256) / 2.0;
  const Eigen::Matrix2d to_circle = ring.shape.inverse();
  const Vec2 half = ring.shape.rowwise().norm();
  const Eigen::Vector2i from = (ring.centre - half).array().ceil().max(0).cast<int>();
  const Eigen::Vector2i to =
      (ring.centre + half).cast<int>().cwiseMin(Eigen::Vector2i(image.width - 1, image.height - 1));
  const double usual = std::reduce(ring.levels.begin(), ring.levels.end()) / kRingPoints;
  const double least_cover = 0.15 * (peak - usual) / std::max(marker - usual, 20.0);
  Vec3 sum = Vec3::Zero();
  for (int y = from.y(); y <= to.y(); ++y) {
    for (int x = from.x(); x <= to.x(); ++x) {
      const Vec2 way = to_circle * (Vec2(x, y) - ring.centre);
      const double out = way.squaredNorm();
      if (out >= 1) continue;
      const double turn = quarter_turns(way) * (kRingPoints / 4.0);
      const auto first = static_cast<int>(turn);
      const double before = ring.levels[first % kRingPoints];
      const double behind =
          before + (turn - first) * (ring.levels[(first + 1) % kRingPoints] - before);
      const double cover = (image.row(y)[x] - behind) / std::max(marker - behind, 20.0);
      sum += std::max(cover - least_cover, 0.0) * std::min(3 * (1 - out), 1.0) * Vec3(x, y, 1);
    }
  }
  return sum.z() > 0 ? Vec2(sum.hnormalized()) : ring.centre;
}

std::optional<LitSpot> SpotGauge::measure(const ImageView& image, int x, int y,
                                          std::uint8_t* contrast, const std::uint8_t* background) {
  const auto place = [&](const Eigen::Vector2i& at) {
    return std::ptrdiff_t{at.y()} * image.width + at.x();
  };
  LitSpot spot{.peak = image.row(y)[x]};
  const int height = contrast[place({x, y})];
  int level = spot.peak - height / 2;
  Flood flooded = flood(image, x, y, level);
  // On a thin limb or at an edge, half of the contrast is still under what it sits on.
  for (int drop = height / 4; flooded != Flood::kClosed && 2 * drop > least_; drop /= 2)
    flooded = flood(image, x, y, level = spot.peak - drop);
  if (flooded == Flood::kUnderAnother) return std::nullopt;
  int change = 0;
  for (const Eigen::Vector2i& at : region_) {
    contrast[place(at)] = 0;
    change += std::abs(image.row(at.y())[at.x()] - background[place(at)]);
  }
  if (flooded == Flood::kOpen) return std::nullopt;
  const std::optional<Ring> ring = ring_round(image, level, spot.centroid);
  if (!ring) return std::nullopt;
  std::array levels = ring->levels;
  std::ranges::nth_element(levels, levels.end() - 3);
  spot.prominence = spot.peak - static_cast<int>(levels[kRingPoints - 3]);
  if (spot.prominence < least_) return std::nullopt;
  spot.is_new = change > least_ * std::ssize(region_);
  spot.centroid.pixel = middle_in(*ring, image, spot.peak);
  // As large as a dark stage's threshold would show it.
  spot.centroid.area_px = square(std::sqrt(spot.centroid.area_px) + 1.5);
  return spot;
}

}  // namespace sinew::vision
