#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <vector>

namespace sinew::inline core {

// In the image of an ideal lens, from the principal point.
using Pixel = Eigen::Vector2f;

// Finds the spots near a place in an image, in a time that hardly depends on how many there are.
class PixelIndex {
 public:
  static constexpr int kNone = -1;

  // Of things that have a finite `pixel`.
  template <class Spots>
  void build(const Spots& spots) {
    unsorted_.resize(spots.size());
    std::ranges::transform(spots, unsorted_.begin(), [](const auto& spot) { return spot.pixel; });
    sort_into_strips();
  }

  // Calls `visit` with the index and the squared distance of each spot within the radius.
  template <class Visit>
  void for_each_near(const Pixel& place, float radius, Visit visit) const {
    const std::uint32_t end = starts_[strip_of(place[axis_] + radius) + 1];
    for (std::uint32_t i = starts_[strip_of(place[axis_] - radius)]; i < end; ++i) {
      const float squared = (Pixel(xs_[i], ys_[i]) - place).squaredNorm();
      if (squared <= radius * radius) visit(indices_[i], squared);
    }
  }

  // The nearest spot within the radius that passes a test of its index and squared distance.
  template <class Test>
  int nearest(const Pixel& place, float radius, Test passes) const {
    const auto [closest, its_squared] = nearest_in_strips(place, radius);
    if (!(its_squared <= radius * radius)) return kNone;
    if (passes(closest, its_squared)) return closest;
    int best = kNone;
    float least = 2 * radius * radius;
    for_each_near(place, radius, [&](int index, float squared) {
      if (squared > least || !passes(index, squared)) return;
      least = squared;
      best = index;
    });
    return best;
  }
  int nearest(const Pixel& place, float radius) const {
    return nearest(place, radius, [](int, float) { return true; });
  }

 private:
  // So many are measured at once, which spares the branches that a processor cannot foresee.
  static constexpr int kBatch = 4;
  using Floats = float __attribute__((vector_size(4 * kBatch)));
  using Integers = std::int32_t __attribute__((vector_size(4 * kBatch)));

  // Its index and squared distance. It may lie outside the radius.
  std::pair<int, float> nearest_in_strips(const Pixel& place, float radius) const {
    const std::uint32_t end = starts_[strip_of(place[axis_] + radius) + 1];
    std::uint32_t at = starts_[strip_of(place[axis_] - radius)];
    std::uint64_t least = ~std::uint64_t{0};
    do {
      Floats x;
      Floats y;
      std::memcpy(&x, &xs_[at], sizeof x);
      std::memcpy(&y, &ys_[at], sizeof y);
      x -= place.x();
      y -= place.y();
      // Distances are in the order of their bits. The lowest two make room for the lane.
      Integers keys = (std::bit_cast<Integers>(x * x + y * y) & 0x7FFFFFFC) | Integers{0, 1, 2, 3};
      const Integers others = __builtin_shufflevector(keys, keys, 2, 3, 0, 1);
      keys = others < keys ? others : keys;
      const auto key = static_cast<std::uint64_t>(std::min(keys[0], keys[1]));
      least = std::min(least, key << 32U | (at + (key & 3U)));
      at += kBatch;
    } while (at < end);
    return {indices_[static_cast<std::uint32_t>(least)],
            std::bit_cast<float>(static_cast<std::uint32_t>(least >> 32U))};
  }

  void sort_into_strips();
  // In this order, a coordinate that is no number falls in the first strip.
  int strip_of(float coordinate) const {
    return static_cast<int>(
        std::min(last_strip_, std::max(0.0F, (coordinate - low_) * strips_per_px_)));
  }

  static constexpr float kNowhere = 1e18F;

  std::vector<Pixel> unsorted_;
  std::vector<int> strips_;
  // By strip, and then a batch that lies nowhere.
  std::vector<float> xs_ = std::vector<float>(kBatch, kNowhere);
  std::vector<float> ys_ = xs_;
  std::vector<int> indices_ = std::vector<int>(kBatch, kNone);
  // Where each strip starts in those. The strips divide the axis that the spots spread along.
  std::vector<std::uint32_t> starts_{0, 0};
  int axis_ = 0;
  float low_ = 0;
  float strips_per_px_ = 0;
  float last_strip_ = 0;
};

}  // namespace sinew::inline core
