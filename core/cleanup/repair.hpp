#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/body/markers.hpp"
#include "core/time/frame_range.hpp"

namespace sinew::inline core::cleanup {

enum class RepairKind : std::uint8_t { kSwap, kSpike, kJoin, kFill, kDelete, kKeep, kSmooth };
inline constexpr std::array kRepairNames{"swap",   "spike", "join",  "fill",
                                         "delete", "keep",  "smooth"};

enum class FillMethod : std::uint8_t { kBest, kSpline, kRigid, kLearned, kSkeleton };
inline constexpr std::array kFillNames{"best", "spline", "rigid", "learned", "skeleton"};

// What was done to a take, or what a person says is to be done. Markers are its columns.
struct Repair {
  RepairKind kind = RepairKind::kFill;
  std::size_t marker = 0;
  FrameRange frames;
  // The other marker of a swap, or the column that a joined piece comes from.
  std::size_t other = 0;
  FillMethod method = FillMethod::kBest;
  // From 0 to 1.
  double confidence = 1;
  // Of a fill or a spike.
  double expected_error_m = 0;
  bool by_hand = false;
  // Of smoothing.
  double cutoff_hz = 0;

  bool is_unsure() const { return confidence < 0.5 && !by_hand; }
};

// What is left as it was, for a person to look at.
struct OpenQuestion {
  std::size_t marker = 0;
  FrameRange frames;
  std::string reason;
};

}  // namespace sinew::inline core::cleanup
