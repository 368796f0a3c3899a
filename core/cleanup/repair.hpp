#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/body/markers.hpp"

namespace sinew::cleanup {

// Frames by their index: from `begin` until before `end`.
struct Stretch {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  bool overlaps(const Stretch& other) const { return begin < other.end && other.begin < end; }
};

enum class RepairKind : std::uint8_t { kSwap, kSpike, kJoin, kFill, kDelete, kKeep };
inline constexpr std::array kRepairNames{"swap", "spike", "join", "fill", "delete", "keep"};

enum class FillMethod : std::uint8_t { kBest, kSpline, kRigid, kLearned, kSkeleton };
inline constexpr std::array kFillNames{"best", "spline", "rigid", "learned", "skeleton"};

// What was done to a take, or what a person says is to be done. Markers are its columns.
struct Repair {
  RepairKind kind = RepairKind::kFill;
  std::size_t marker = 0;
  Stretch frames;
  // The other marker of a swap, or the column that a joined piece comes from.
  std::size_t other = 0;
  FillMethod method = FillMethod::kBest;
  // From 0 to 1.
  double confidence = 1;
  // Of a fill or a spike.
  double expected_error_m = 0;
  bool by_hand = false;
};

// What is left as it was, for a person to look at.
struct OpenQuestion {
  std::size_t marker = 0;
  Stretch frames;
  std::string reason;
};

// Each run of frames for which `holds`.
template <class Test>
std::vector<Stretch> stretches_where(const Stretch& within, const Test& holds) {
  std::vector<Stretch> found;
  for (std::size_t frame = within.begin; frame < within.end; ++frame) {
    if (!holds(frame)) continue;
    if (found.empty() || found.back().end != frame) found.push_back({frame, frame});
    ++found.back().end;
  }
  return found;
}

}  // namespace sinew::cleanup
