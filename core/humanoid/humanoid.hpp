#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/body/character.hpp"
#include "core/body/motion.hpp"

namespace sinew::inline core {

// What a file or a user states about a rig. It is believed, and the rest is guessed.
struct HumanoidHints {
  // The node's name for a HumanIK name. An empty one says that the rig has no such bone.
  std::map<std::string, std::string> bones;
  // In the axes of the rig as it is passed.
  std::optional<Vec3> up, forward;
  std::optional<double> metres_per_unit;
  // Where each of `bones` was stated, as in "bones.toml: line 4", for messages.
  std::map<std::string, std::string> places;
  // The rig is taken as its file has it, with no map of bones. It need be no humanoid.
  bool as_it_is = false;
};

struct Humanoid {
  // Every required bone of humanoid_bones(), and those of the others that the rig has. Other
  // joints may lie between them, and a limb or a foot need not hang below the bone before it.
  BoneMap bones;
  // Makes +Y up. It turns a rig at rest to face +Z, and leaves a motion its own heading.
  Quat world_from_file = Quat::Identity();
  // For the lengths as they were passed.
  double metres_per_unit = 1;
  // What was decided on weak evidence or against the names, a line each, for the user to check.
  std::vector<std::string> guesses;
};

// For a rig that stands at rest, in its file's axes and units. The skin may be empty. Throws
// std::invalid_argument with the reason if it is no humanoid, or if a hint names no joint of it.
Humanoid find_humanoid(const Skeleton& rest, const Skin& skin, const HumanoidHints& hints = {});

// Likewise from the frames of a motion, whose zero pose may be anything.
Humanoid find_humanoid(const Motion& motion, const HumanoidHints& hints = {});

}  // namespace sinew::inline core
