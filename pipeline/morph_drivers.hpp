#pragma once

#include "formats/character/character_file.hpp"

// Morph targets that follow a joint's angle or a muscle's activation.
namespace sinew::pipeline {

// Adds the drivers of a bone file, if one is given, in place of the character's own for the same
// targets. Throws FileError for a morph, a joint or a muscle that there is not.
formats::CharacterFile with_morph_drivers(formats::CharacterFile file,
                                          const std::filesystem::path& bone_file);

// Adds the curves of the driven targets, except where `morphs` has one that is used. The motion is
// on the character's skeleton and still has its travel, without which its forces would be wrong.
void drive_morphs(const formats::CharacterFile& file, const Motion& motion, MorphCurves& morphs);

}  // namespace sinew::pipeline
