#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/body/motion.hpp"
#include "core/time/frame_range.hpp"

namespace sinew::inline core::cleanup {

// What a person does to a stretch of one curve. No value outside the stretch changes.

// kFill carries the motion at both ends on through the stretch. kCut eases from one end to the
// other.
enum class RangeRepair : std::uint8_t { kSmooth, kFill, kCut };
inline constexpr std::array kRangeRepairNames{"smooth", "fill", "cut"};
inline constexpr double kUsualSmoothingHz = 6;

// `cutoff` is that of smoothing, in cycles a frame.
void repair_range(std::span<Eigen::Vector4d> values, const FrameRange& frames, RangeRepair kind,
                  double cutoff);

struct JointRepair {
  RangeRepair kind = RangeRepair::kSmooth;
  JointIndex joint = 0;
  FrameRange frames;
  double cutoff_hz = kUsualSmoothingHz;
};

// Of an actor's rotations, and of its root's position. Limits hold, and held feet are locked again.
void repair_joints(Motion& motion, std::span<const JointRepair> repairs);

}  // namespace sinew::inline core::cleanup
