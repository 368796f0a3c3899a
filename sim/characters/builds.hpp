#pragma once

#include <span>

#include "core/body/character.hpp"

// The built-in characters, without their maps of bones.
namespace sinew::sim::builds {

struct JointRow {
  std::string_view name;
  Vec3 offset;
  std::optional<Vec3> tip = std::nullopt;
};

// human_skeleton() with these joints, and their twins on the right, moved, and with fingers of
// this size.
Skeleton skeleton_with(std::span<const JointRow> rows, double hand_size);

Character mannequin();
Character sprinter();
Character brute();

}  // namespace sinew::sim::builds
