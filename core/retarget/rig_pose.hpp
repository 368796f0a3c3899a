#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/retarget/shape/anatomy.hpp"

// Between a Pose and its joints in the world.
namespace sinew::inline core {

enum class Drive : std::uint8_t {
  // It keeps its rotation on its parent.
  kRides,
  // It takes a rotation in the world.
  kRotates,
  // It takes a place as well, by a Shift.
  kMoves,
};

// What it takes to put each part of the body where its leader has it.
std::vector<Drive> drives_of(const Skeleton& skeleton, const Anatomy& anatomy);

// Poses the driven joints as `world_from_joint` has them, and fills that in for the others.
void drive_joints(const Skeleton& skeleton, std::span<const Drive> drives,
                  std::span<Rigid3> world_from_joint, Pose& pose);

}  // namespace sinew::inline core
