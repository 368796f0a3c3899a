#pragma once

#include "formats/character/character_file.hpp"

namespace sinew::formats {

// Whether a bone above the hips can carry root motion. A node that only holds the rig, as Blender's
// "Armature" does, is none: engines do not import it as a bone.
bool has_root_bone(const CharacterFile& file);

// With a bone named "root" just above the hips, to be written with a clip. It has its parent's
// place and axes, so the file's own clips and skin stay right.
CharacterFile with_root_bone(CharacterFile file);

// Puts a motion of the character on what with_root_bone() has made of it.
void add_root_joint(Motion& motion, const Character& rooted);

}  // namespace sinew::formats
