#include "sim/calibration_props.hpp"

#include <algorithm>

#include "core/math/random.hpp"

namespace sinew::sim {
namespace {

// Two sines for each axis, within -1 and 1.
class SmoothWander {
 public:
  SmoothWander(Random& random, double typical_hz) {
    for (std::size_t i = 0; i < waves_.size(); ++i) {
      const double hz = typical_hz * (i < 3 ? random.uniform(0.5, 1) : random.uniform(1.5, 2.5));
      waves_[i] = {2 * kPi * hz, random.uniform(0, 2 * kPi)};
    }
  }

  Vec3 at(double time_s) const {
    Vec3 sum = Vec3::Zero();
    for (std::size_t i = 0; i < waves_.size(); ++i) {
      sum[i % 3] += (i < 3 ? 0.75 : 0.25) * std::sin(waves_[i].first * time_s + waves_[i].second);
    }
    return sum;
  }

 private:
  std::array<std::pair<double, double>, 6> waves_;
};

// The patches by the cells of a coarse grid, so that a point is tested against few.
class PrintedPaper {
 public:
  explicit PrintedPaper(std::span<const Eigen::AlignedBox2d> patches) {
    for (const Eigen::AlignedBox2d& patch : patches) paper_.extend(patch);
    const Vec2 margin = Vec2::Constant(0.12 * paper_.sizes().maxCoeff());
    paper_ = {paper_.min() - margin, paper_.max() + margin};
    for (const Eigen::AlignedBox2d& patch : patches) {
      const Eigen::Vector2i first = cell_of(patch.min());
      const Eigen::Vector2i last = cell_of(patch.max());
      for (int y = first.y(); y <= last.y(); ++y) {
        for (int x = first.x(); x <= last.x(); ++x) cells_[y * kSide + x].push_back(patch);
      }
    }
  }

  bool holds(const Vec2& point) const { return paper_.contains(point); }

  int grey_at(const Vec2& point) const {
    if (!holds(point)) return kWall;
    const Eigen::Vector2i cell = cell_of(point);
    const auto covers = [&](const Eigen::AlignedBox2d& patch) { return patch.contains(point); };
    return std::ranges::any_of(cells_[cell.y() * kSide + cell.x()], covers) ? 25 : 225;
  }

  static constexpr int kWall = 120;

 private:
  static constexpr int kSide = 64;

  Eigen::Vector2i cell_of(const Vec2& point) const {
    return ((kSide - 1e-6) * (point - paper_.min()).cwiseQuotient(paper_.sizes())).cast<int>();
  }

  Eigen::AlignedBox2d paper_;
  std::vector<std::vector<Eigen::AlignedBox2d>> cells_{std::size_t{kSide} * kSide};
};

}  // namespace

MarkerTake wave_wand(const WandSweep& sweep) {
  Random random(sweep.seed);
  const SmoothWander place(random, 0.2);
  const SmoothWander rotation(random, 0.15);
  const double middle = (sweep.places_m.front() + sweep.places_m.back()) / 2;
  MarkerTake take{.rate = sweep.rate,
                  .frame_count = static_cast<std::size_t>(sweep.seconds * sweep.rate)};
  for (std::size_t i = 1; i <= sweep.places_m.size(); ++i) {
    take.names.push_back("Wand" + std::to_string(i));
  }
  for (std::size_t frame = 0; frame < take.frame_count; ++frame) {
    const double time_s = frame / sweep.rate;
    const Vec3 angles = rotation.at(time_s);
    const double heading = 3 * angles.x();
    const double rise = 1.5 * angles.y();
    const Vec3 along(std::cos(rise) * std::sin(heading), std::sin(rise),
                     std::cos(rise) * std::cos(heading));
    const Vec3 centre = sweep.centre + sweep.reach.cwiseProduct(place.at(time_s));
    for (const double at : sweep.places_m)
      take.samples.emplace_back(centre + (at - middle) * along);
  }
  return take;
}

std::vector<std::uint8_t> photograph_print(const Lens& lens, const Rigid3& camera_from_print,
                                           std::span<const Eigen::AlignedBox2d> patches) {
  // Spread over a little more than a pixel, as by a real lens, and in no two alike rows or columns.
  constexpr int kSamples = 21;
  constexpr double kBlurPx = 1.6;
  const PrintedPaper paper(patches);
  const Rigid3 print_from_camera = camera_from_print.inverse();
  const auto on_print = [&](const Vec2& pixel) -> Vec2 {
    const Vec3 ray = print_from_camera.rotation * Vec3(lens.to_ideal(pixel).homogeneous());
    const double distance = -print_from_camera.translation.z() / ray.z();
    if (!(distance > 0)) return Vec2::Constant(1e6);
    return (print_from_camera.translation + distance * ray).head<2>();
  };
  std::vector<std::uint8_t> pixels(static_cast<std::size_t>(lens.width) * lens.height,
                                   PrintedPaper::kWall);
  // A lens is nearly linear within a tile.
  constexpr int kTile = 4;
  for (int top = 0; top < lens.height; top += kTile) {
    for (int left = 0; left < lens.width; left += kTile) {
      const Vec2 middle = Vec2(left, top) + Vec2::Constant((kTile - 1) / 2.0);
      const Vec2 origin = on_print(middle);
      if (!paper.holds(origin)) continue;
      Eigen::Matrix2d slope;
      slope << on_print(middle + Vec2::UnitX()) - origin, on_print(middle + Vec2::UnitY()) - origin;
      for (int i = 0; i < kTile * kTile; ++i) {
        const int x = std::min(left + i % kTile, lens.width - 1);
        const int y = std::min(top + i / kTile, lens.height - 1);
        int sum = 0;
        for (int k = 0; k < kSamples; ++k) {
          const Vec2 within = Vec2(k - 10, (k * 13) % kSamples - 10) * kBlurPx / kSamples;
          sum += paper.grey_at(origin + slope * (Vec2(x, y) + within - middle));
        }
        pixels[y * lens.width + x] = sum / kSamples;
      }
    }
  }
  return pixels;
}

}  // namespace sinew::sim
