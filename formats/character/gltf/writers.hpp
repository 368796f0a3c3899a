#pragma once

#include "formats/character/node_keys.hpp"

namespace sinew::formats {

class GlbBuilder;

// A character from elsewhere as glTF wants it: in metres, with its bones below one node that turns
// Y up, and its skinned meshes at the top.
CharacterFile in_gltf_terms(CharacterFile file);

// Adds a node and a track for each prop, to a builder whose last nodes are the character's.
void add_gltf_props(GlbBuilder& glb, const CharacterFile& file, const Clip& clip, NodeKeys& keys);

// keep_length(), on the hips.
void keep_clip_length(const CharacterFile& file, const Clip& clip, NodeKeys& keys);

struct OwnNodeKeys {
  std::vector<Clip::Track> tracks;
  std::map<NodeIndex, Vec3> scales;
};

// Readies a builder that has the character's nodes alone for the clip, and adds the clip's props.
OwnNodeKeys key_own_nodes(GlbBuilder& glb, const CharacterFile& file, const Clip& clip);

// The character's own document, or one made from its model, with the clip as its last animation.
void write_glb(const std::filesystem::path& path, const CharacterFile& file, const Clip& clip);

// The clip on the character's VRM bones, which rest in its T-pose.
void write_vrma(const std::filesystem::path& path, const CharacterFile& file, const Clip& clip);

}  // namespace sinew::formats
