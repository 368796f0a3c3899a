#pragma once

#include <nlohmann/json.hpp>

#include "formats/character/gltf/document.hpp"
#include "formats/character/node_keys.hpp"

namespace sinew::formats {

// A GLB file in the making. Each `add` gives the index of what it added.
class GlbBuilder {
 public:
  // What a buffer view is for.
  enum class Use : std::uint16_t { kOther = 0, kVertices = 34962, kIndices = 34963 };

  // Keys of any property. A target is as glTF has it.
  struct Channel {
    nlohmann::json target;
    std::vector<double> times;
    std::vector<float> values;
    std::size_t width = 1;
    bool steps = false;
  };

  explicit GlbBuilder(const GltfDocument& document);
  // A document of the model, with its nodes at their own indices.
  explicit GlbBuilder(const Model& model);

  nlohmann::json& json() { return json_; }

  // To one of the document's lists, as in "nodes".
  std::size_t add(const char* list, nlohmann::json item);
  // Below the parent, or else at the top of the scene that is shown.
  NodeIndex add_node(nlohmann::json item, NodeIndex parent = kNoNode);
  // Its nodes follow one another. A model at an address that was added before shares its meshes.
  NodeIndex add_model(const Model& model, const std::string& name_prefix = {},
                      NodeIndex parent = kNoNode);
  std::size_t add_view(std::string_view bytes, Use use);
  std::size_t add_accessor(std::string_view bytes, int component_type, std::size_t width, Use use);
  // Rows of three or fewer get their bounds, which positions and times must have.
  std::size_t add_floats(std::span<const float> values, std::size_t width, Use use);

  // As translation, rotation and scale, in place of any matrix.
  void set_transform(NodeIndex node, const Trs& local);
  // `tracks` has one for each node.
  void add_animation(const Clip& clip, const std::vector<Clip::Track>& tracks,
                     const std::map<NodeIndex, Vec3>& scales = {},
                     std::span<const Channel> more = {});

  std::string bytes();
  void write(const std::filesystem::path& path);

 private:
  void hang(NodeIndex node, NodeIndex parent);

  std::map<const Model::Mesh*, std::size_t> meshes_;
  nlohmann::json json_;
  std::string binary_;
};

// Gives a position that does not move a key on the clip's first and last frames. An animation must
// have a channel, and is as long as its longest.
void keep_length(Keys<Vec3>& position, const Vec3& still, const Clip& clip);

template <class Item>
std::string_view bytes_of(const std::vector<Item>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)};
}

template <class Vector>
nlohmann::json json_numbers(const Vector& vector) {
  return std::vector<double>(vector.data(), vector.data() + vector.size());
}

}  // namespace sinew::formats
