#pragma once

#include "formats/character/gltf/builder.hpp"

// A glTF document's morph targets, without their vertices. All of it throws FileError.
namespace sinew::formats {

// "morph_3" if the file gives none.
std::string target_name(const JsonField& mesh, const JsonField& primitive, std::size_t index);

// The targets of a node's mesh, in the order of its weights. None if it has no mesh.
std::vector<std::string> target_names(const JsonField& root, NodeIndex node);

// The clip's weights for the file's meshes, whose nodes begin at `first`. A target that it has no
// curve for is at rest, and is keyed there if another animation moves its mesh's weights.
std::vector<GlbBuilder::Channel> weight_channels(GlbBuilder& glb, const CharacterFile& file,
                                                 const Clip& clip, NodeIndex first = 0);

struct VrmExpression {
  // The weight of each target at the expression's full strength.
  std::map<std::string, float> targets;
  // It is off up to a strength of 0.5, and full above.
  bool is_binary = false;
};
// By expression_key().
using VrmExpressions = std::map<std::string, VrmExpression>;

// Those that move a target, in either version of VRM.
VrmExpressions read_vrm_expressions(const JsonField& root);

// VRM 1.0's name for a preset expression, from that of either version in any letter case.
std::optional<std::string_view> vrm_preset(std::string_view name);
// The same for all names of one expression, as "Joy" and "happy".
std::string expression_key(std::string_view name);

}  // namespace sinew::formats
