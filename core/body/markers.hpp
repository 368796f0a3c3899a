#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/math/types.hpp"
#include "core/time/frame_stamp.hpp"
#include "core/time/take_start.hpp"

namespace sinew::inline core {

// A marker at one instant; absent when it was not seen.
using Sample = std::optional<Vec3>;

// A point's place among those of its frame.
using PointIndex = std::int32_t;
inline constexpr PointIndex kNoPoint = -1;

// Points without names, in no order.
struct PointFrame {
  FrameStamp stamp;
  std::vector<Vec3> points;
};

// One actor's markers, in the actor's order.
struct MarkerFrame {
  FrameStamp stamp;
  std::vector<Sample> markers;
};

// Named trajectories at a constant rate, in metres.
struct MarkerTake {
  FrameRate rate;
  TakeStart start;
  std::vector<std::string> names;
  std::size_t frame_count = 0;
  // Frame after frame, one per name.
  std::vector<Sample> samples;

  std::span<const Sample> frame(std::size_t index) const {
    return std::span(samples).subspan(index * names.size(), names.size());
  }
  const Sample& at(std::size_t index, std::size_t marker) const {
    return samples[index * names.size() + marker];
  }
  Sample& at(std::size_t index, std::size_t marker) {
    return samples[index * names.size() + marker];
  }
};

// The given markers, in that order. One that is not given a column is never seen and has no name.
MarkerTake select_markers(const MarkerTake& take,
                          std::span<const std::optional<std::size_t>> columns);
MarkerTake select_markers(const MarkerTake& take, std::span<const std::size_t> columns);

// The given frames, in that order.
MarkerTake select_frames(const MarkerTake& take, std::span<const std::size_t> frames);

void transform(MarkerTake& take, const Mat3& new_from_old);

std::size_t count_seen(std::span<const Sample> samples);
std::vector<Vec3> seen_points(std::span<const Sample> samples);

// The share of frames that show each marker.
std::vector<double> seen_shares(const MarkerTake& take);

}  // namespace sinew::inline core
