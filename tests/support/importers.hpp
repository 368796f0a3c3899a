#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "formats/character/character_file.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {

// A file that Sinew wrote, and what it should show.
struct Export {
  std::filesystem::path path;
  Character character;
  Clip clip;
  // Of the character in the file, against its size in Sinew.
  double scale = 1;
  // Whether the file has the skin, and how many images at least.
  bool skinned = false;
  std::size_t images = 0;
  // How the clip's only morph moves each vertex of the skin; empty if it has none.
  std::vector<Vec3> morph_moves;
};

// Writes a .glb, .vrm, .fbx or .bvh file.
Export write_export(const std::filesystem::path& path, const CharacterFile& file, const Clip& clip,
                    const ClipFileOptions& options = {});

// Each of these starts its program once. They expect every humanoid bone within 1 mm of Sinew's on
// several frames, and the skin's bounds within 5 mm. three.js gets the GLB and FBX files.
void expect_blender_agrees(const std::vector<Export>& exports);
void expect_three_agrees(const std::vector<Export>& exports);

// A job is {path, clip, times, joints: [name], bounds}. Its result is {error}, or {meshes, images,
// poses:
// [{joints: {name: point}, bounds: [least, most]}]} with a pose for each time, in metres with Y up.
nlohmann::json played_in_blender(const nlohmann::json& jobs);

// For each file, the errors that Khronos's validator finds.
std::vector<std::vector<std::string>> gltf_errors(const std::vector<std::filesystem::path>& paths);

}  // namespace sinew::test
