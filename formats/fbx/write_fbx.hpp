#pragma once

#include "core/retarget/key_reduction.hpp"
#include "formats/character/scene_file.hpp"

namespace sinew::formats {

// Binary FBX with the clip as its first take, before the character's own. An FBX character keeps
// the rest of its own file. Throws FileError.
KeySummary write_fbx(const std::filesystem::path& path, const CharacterFile& file, const Clip& clip,
                     const ClipFileOptions& options);

// As write_players(), for players with unique names whose files have their morph targets.
void write_fbx_players(const std::filesystem::path& path,
                       std::span<const SceneExport::Player> players, bool with_mesh);

}  // namespace sinew::formats
