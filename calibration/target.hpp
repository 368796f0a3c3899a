#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/math/types.hpp"

namespace sinew::calibration {

enum class TargetKind : std::uint8_t { kPoint, kWand, kBoard };

// The rigid thing that is shown to the cameras.
struct Target {
  TargetKind kind = TargetKind::kPoint;
  // About their mean. A wand lies along x, and a board in z = 0.
  std::vector<Vec3> points{Vec3::Zero()};
  // One image does not tell whether the points are in this order or the reverse.
  bool reversible = false;

  // "point", "wand" or "board".
  const char* noun() const;
  double length() const { return (points.back() - points.front()).norm(); }
};

// Whether these rising places are 2 to 8, and 5 mm to 10 m apart.
bool could_be_wand(std::span<const double> places_m);

// From two or more rising places along the wand.
Target wand_target(std::span<const double> places_m);

// The target in one image.
struct TargetView {
  double time_s = 0;
  // One per point of the target.
  std::vector<std::optional<Vec2>> pixels;
};

// The target as one camera saw it.
struct TargetTrack {
  // In the order of time.
  std::vector<TargetView> views;
  // Between the images that were searched.
  double period_s = 1;
  std::size_t images = 0;
  // Of these, how many showed any blob, and any that moves. Both are 0 for a board.
  std::size_t images_with_blobs = 0;
  std::size_t images_with_motion = 0;
};

// A point's image at an instant that may lie between two exposures.
struct ImagePoint {
  Vec2 pixel = Vec2::Zero();
  Vec2 velocity = Vec2::Zero();
};

// The view within about half a period of a time; or null.
const TargetView* view_near(const TargetTrack& track, double time_s);

// One per point of the target, or none at all if no view is near.
std::vector<std::optional<ImagePoint>> glimpses_at(const TargetTrack& track, double time_s);

// Orders each view of a reversible target like the one before it.
void keep_one_way(TargetTrack& track);

// The mean of the pixels that were seen.
Vec2 centre_of(const TargetView& view);

}  // namespace sinew::calibration
