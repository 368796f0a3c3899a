#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/contact/take_contacts.hpp"
#include "core/humanoid/humanoid.hpp"

namespace sinew::pipeline {

// A humanoid's motion, ready to be retargeted.
struct SourceMotion {
  // It has the motion's skeleton.
  Character performer;
  // In metres with +Y up, and heading where the file has it head.
  Motion motion;
  // The file's name for it, if it has one.
  std::string clip;
  // What was decided without being told, a line each.
  std::vector<std::string> guesses;
  // Rigid things, each a body of one joint.
  std::vector<Motion> props;
  // The markers of each, in its own frame.
  std::vector<std::vector<Vec3>> prop_markers;
  // What a person says of its contacts.
  std::vector<ContactEdit> contact_edits;
  // An edit has decided when its feet touch and rest.
  bool has_footing = false;
};

// Whether it is a BVH file, a character file, or a table from Motive that has only bones.
bool is_motion_file(const std::filesystem::path& path);
bool is_edit_file(const std::filesystem::path& path);

// Those of a motion file that is no character: a BVH's roots, or Motive's skeletons.
std::vector<Motion> read_skeleton_motions(const std::filesystem::path& path);

// A BVH file or a table, or a clip of an animated character: with no name, its last. In a BVH of
// several bodies, `clip` is a ROOT's name or number. Throws FileError.
SourceMotion load_motion(const std::filesystem::path& path, const std::string& clip = {},
                         const HumanoidHints& hints = {});

}  // namespace sinew::pipeline
