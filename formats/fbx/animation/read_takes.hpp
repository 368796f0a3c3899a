#pragma once

#include "formats/character/node_clip.hpp"
#include "formats/fbx/morph_channels.hpp"
#include "formats/fbx/scene.hpp"

namespace sinew::formats {

// The takes of an FBX scene, which must outlive this.
class FbxTakes {
 public:
  explicit FbxTakes(const FbxScene& scene);

  // Those that have keys, in the file's order; but one that Sinew has added comes last.
  std::size_t size() const { return stacks_.size(); }
  std::string name(std::size_t take) const { return scene_.name_of(stacks_[take]); }

  // With its layers blended. `nodes` has each model's node. Throws std::invalid_argument.
  NodeClip read(std::size_t take, const std::map<FbxId, NodeIndex>& nodes) const;

 private:
  class Reader;

  const FbxScene& scene_;
  std::vector<FbxId> stacks_;
  std::map<FbxId, std::vector<FbxId>> layers_of_stack_, curve_nodes_of_layer_;
  std::multimap<FbxId, FbxScene::PropertyLink> targets_of_curve_node_, curves_of_curve_node_;
  std::map<FbxId, FbxMorphChannel> morph_channels_;
};

}  // namespace sinew::formats
