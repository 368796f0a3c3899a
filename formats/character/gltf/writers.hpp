#pragma once

#include "formats/character/character_file.hpp"

namespace sinew {

// The character's own document, or one made from its model, with the clip as its last animation.
void write_glb(const std::filesystem::path& path, const CharacterFile& file, const Clip& clip);

// The clip on the character's VRM bones, which rest in its T-pose.
void write_vrma(const std::filesystem::path& path, const CharacterFile& file, const Clip& clip);

}  // namespace sinew
