#pragma once

#include <vector>

#include "core/body/skeleton.hpp"
#include "formats/text/line_reader.hpp"

namespace sinew::formats {

inline constexpr double kMetresPerBvhUnit = 0.01;

// One column of a BVH's frames.
struct BvhChannel {
  enum class Kind : std::uint8_t { kPosition, kRotation, kScale };

  JointIndex joint = 0;
  Kind kind = Kind::kRotation;
  int axis = 0;
};

// All that comes before the first frame.
struct BvhHierarchy {
  // Each further ROOT of the file is here too, without a parent.
  Skeleton skeleton;
  std::vector<BvhChannel> channels;
  std::size_t stated_frames = 0;
  double frame_time = 0;
};

BvhHierarchy read_bvh_hierarchy(LineReader& lines);

}  // namespace sinew::formats
