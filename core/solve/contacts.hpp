#pragma once

#include <span>

#include "core/body/motion.hpp"
#include "core/solve/foot_sensor.hpp"

namespace sinew {

// A foot rests when it stops, at whatever height: so stairs need no model, and a foot that rides a
// treadmill is left alone.

// Live: the contacts of this frame, from those of the last.
std::array<FootContact, 2> next_contacts(const std::array<FootContact, 2>& before,
                                         const FeetReading& feet);

// Offline: sets every frame's contacts from one reading per frame, with the future in view.
void settle_contacts(std::span<const FeetReading> readings, Motion& motion);

// Frames from `begin` up to but not including `end`.
struct FrameRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  bool operator==(const FrameRange&) const = default;
};

// The longest ranges of indices below `count` in which `holds(index)`.
template <class Predicate>
std::vector<FrameRange> ranges_where(std::size_t count, Predicate holds) {
  std::vector<FrameRange> ranges;
  for (std::size_t i = 0; i < count; ++i) {
    if (!holds(i)) continue;
    if (ranges.empty() || ranges.back().end != i) ranges.push_back({i, i});
    ++ranges.back().end;
  }
  return ranges;
}

}  // namespace sinew
