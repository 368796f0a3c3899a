#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/body/character.hpp"
#include "core/humanoid/humanoid.hpp"
#include "core/retarget/key_reduction.hpp"
#include "formats/character/morph_driver.hpp"
#include "formats/character/node_clip.hpp"

namespace sinew::formats {

struct GltfDocument;

// A character, and all that is needed to write it again with a clip.
struct CharacterFile {
  struct OwnClip {
    std::string name;
    double duration_s = 0;
  };

  Character character;
  // What was decided without being told, a line each.
  std::vector<std::string> guesses;
  // "gltf", "glb", "vrm0", "vrm1", "vrma" or "fbx". Empty for a character that had no file.
  std::string format;
  std::vector<OwnClip> clips;
  // Takes an index into those. Throws FileError or std::invalid_argument.
  std::function<NodeClip(std::size_t)> read_clip;

  Model model;
  // The node of each of the skeleton's joints.
  std::vector<NodeIndex> joint_nodes;
  // Each node's local transform in the skeleton's rest pose. This is Node::local, unless the file
  // was saved in mid-motion and its bind pose serves instead.
  std::vector<Trs> rest;
  // A point p of the file is at rest_from_file * (metres_per_unit * p) on the resting character.
  Rigid3 rest_from_file;
  double metres_per_unit = 1;

  // The file as it was: one of these, or neither.
  std::shared_ptr<const GltfDocument> gltf;
  std::shared_ptr<const std::string> fbx;
  // Where it was read, and so where its other files are.
  std::filesystem::path path;

  // Each has the exact name of one of its morph targets.
  std::vector<MorphDriver> morph_drivers;
  // The last node is a root bone from with_root_bone(), which `gltf` and `fbx` lack.
  bool has_added_root = false;
};

// Whether the name ends in .gltf, .glb, .vrm, .vrma or .fbx.
bool is_character_format(const std::filesystem::path& path);

// All of these throw FileError; so does a rig that is not a humanoid.
CharacterFile read_character(const std::filesystem::path& path, const HumanoidHints& hints = {});

// A character, and one of its own clips on its skeleton.
struct AnimatedCharacter {
  CharacterFile file;
  std::string clip;
  // In metres with Y up, and heading where the file has it head.
  Motion motion;
};

// With no name, the file's last clip: the one that Sinew added, if it wrote the file.
AnimatedCharacter read_animated_character(const std::filesystem::path& path,
                                          const std::string& clip = {},
                                          const HumanoidHints& hints = {});

// As much as can be read of a file that may hold no humanoid.
struct CharacterSurvey {
  // With no humanoid it has only its format, clips and model.
  CharacterFile file;
  // Of the clip that is taken when none is named.
  Motion motion;
  // Why there is no humanoid, or why that clip cannot be played.
  std::string problem;
};
CharacterSurvey survey_character(const std::filesystem::path& path,
                                 const HumanoidHints& hints = {});

// For a built-in character: a node for each joint, and its skin as one mesh.
CharacterFile character_file_of(const Character& character);

// The bytes of one file with all that it needs, and with its nodes named as its joints are.
std::string character_as_glb(const CharacterFile& file);

struct ClipFileOptions {
  // False leaves the meshes out of an FBX file.
  bool mesh = true;
  // How far an FBX file may stray from the clip, to have fewer keys than frames.
  KeyTolerance tolerance;
};

// Whether the name ends in .glb, .vrm, .vrma or .fbx.
bool is_clip_file(const std::filesystem::path& path);

// The character with the clip added, or for .vrma the clip alone.
void write_clip(const std::filesystem::path& path, const CharacterFile& file, const Clip& clip,
                const ClipFileOptions& options = {});

}  // namespace sinew::formats
