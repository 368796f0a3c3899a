#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstdint>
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
    unsorted_.clear();
    for (const auto& spot : spots) {
      unsorted_.push_back({spot.pixel, static_cast<int>(unsorted_.size())});
    }
    sort_into_strips();
  }

  // Calls `visit` with the index and the squared distance of each spot within the radius.
  template <class Visit>
  void for_each_near(const Pixel& place, float radius, Visit visit) const {
    const std::uint32_t end = starts_[strip_of(place[axis_] + radius) + 1];
    for (std::uint32_t i = starts_[strip_of(place[axis_] - radius)]; i < end; ++i) {
      const float squared = (entries_[i].pixel - place).squaredNorm();
      if (squared <= radius * radius) visit(entries_[i].index, squared);
    }
  }

  // The nearest spot within the radius that passes a test of its index and squared distance.
  template <class Test>
  int nearest(const Pixel& place, float radius, Test passes) const {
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
  struct Entry {
    Pixel pixel;
    int index;
  };

  void sort_into_strips();
  // In this order, a coordinate that is no number falls in the first strip.
  int strip_of(float coordinate) const {
    return static_cast<int>(
        std::min(last_strip_, std::max(0.0F, (coordinate - low_) * strips_per_px_)));
  }

  std::vector<Entry> unsorted_;
  std::vector<Entry> entries_;
  // Where each strip starts in entries_. The strips divide the axis that the spots spread along.
  std::vector<std::uint32_t> starts_{0, 0};
  int axis_ = 0;
  float low_ = 0;
  float strips_per_px_ = 0;
  float last_strip_ = 0;
};

}  // namespace sinew::inline core
