#include <algorithm>

#include "formats/character/gltf/accessors.hpp"
#include "formats/character/gltf/builder.hpp"

namespace sinew::formats {
namespace {

template <class Row>
std::size_t add_vertex_rows(GlbBuilder& glb, const std::vector<Row>& rows) {
  constexpr std::size_t kWidth = Row::RowsAtCompileTime;
  return glb.add_floats({rows.front().data(), kWidth * rows.size()}, kWidth,
                        GlbBuilder::Use::kVertices);
}

std::size_t list_size(GlbBuilder& glb, const char* list) {
  return glb.json().contains(list) ? glb.json()[list].size() : 0;
}

void add_gltf_materials(GlbBuilder& glb, const Model& model) {
  const std::size_t first = list_size(glb, "textures");
  for (const Model::Texture& texture : model.textures) {
    nlohmann::json image;
    image["name"] = texture.name;
    image["mimeType"] = texture.mime_type;
    image["bufferView"] = glb.add_view(texture.bytes, GlbBuilder::Use::kOther);
    nlohmann::json use;
    use["source"] = glb.add("images", std::move(image));
    glb.add("textures", std::move(use));
  }
  for (const Model::Material& material : model.materials) {
    nlohmann::json item;
    item["name"] = material.name;
    nlohmann::json& metal = item["pbrMetallicRoughness"];
    metal["baseColorFactor"] = json_numbers(material.colour);
    metal["metallicFactor"] = material.metallic;
    metal["roughnessFactor"] = material.roughness;
    item["emissiveFactor"] = json_numbers(material.emission);
    if (material.colour.w() < 1) item["alphaMode"] = "BLEND";
    if (material.colour_texture)
      metal["baseColorTexture"]["index"] = first + *material.colour_texture;
    if (material.normal_texture) item["normalTexture"]["index"] = first + *material.normal_texture;
    if (material.emission_texture)
      item["emissiveTexture"]["index"] = first + *material.emission_texture;
    glb.add("materials", std::move(item));
  }
}

// In sets of four.
void add_gltf_influences(GlbBuilder& glb, const Model::Surface& surface,
                         nlohmann::json& attributes) {
  std::size_t most = 0;
  for (const auto& influences : surface.influences) most = std::max(most, influences.size());
  for (std::size_t first = 0; first < most; first += 4) {
    std::vector<std::uint16_t> binds;
    std::vector<float> weights;
    for (const auto& influences : surface.influences) {
      for (std::size_t i = first; i < first + 4; ++i) {
        const Model::Influence influence =
            i < influences.size() ? influences[i] : Model::Influence{};
        binds.push_back(influence.bind);
        weights.push_back(influence.weight);
      }
    }
    const std::string set = std::to_string(first / 4);
    attributes["JOINTS_" + set] =
        glb.add_accessor(bytes_of(binds), kGltfUnsignedShort, 4, GlbBuilder::Use::kVertices);
    attributes["WEIGHTS_" + set] = glb.add_floats(weights, 4, GlbBuilder::Use::kVertices);
  }
}

nlohmann::json gltf_primitive(GlbBuilder& glb, const Model& model, const Model::Surface& surface,
                              std::size_t first_material) {
  nlohmann::json primitive;
  nlohmann::json& attributes = primitive["attributes"];
  attributes["POSITION"] = add_vertex_rows(glb, surface.positions);
  if (!surface.normals.empty()) attributes["NORMAL"] = add_vertex_rows(glb, surface.normals);
  if (!surface.colours.empty()) attributes["COLOR_0"] = add_vertex_rows(glb, surface.colours);
  if (!surface.uvs.empty()) {
    attributes["TEXCOORD_0"] = add_vertex_rows(glb, surface.uvs);
  } else if (!model.textures.empty()) {
    // A textured material must have them.
    attributes["TEXCOORD_0"] = add_vertex_rows(
        glb, std::vector<Eigen::Vector2f>(surface.positions.size(), Eigen::Vector2f::Zero()));
  }
  add_gltf_influences(glb, surface, attributes);
  primitive["indices"] =
      glb.add_accessor(bytes_of(surface.triangles), kGltfUnsignedInt, 1, GlbBuilder::Use::kIndices);
  if (surface.material) primitive["material"] = first_material + *surface.material;
  for (const Model::BlendShape& shape : surface.shapes) {
    primitive["targets"].emplace_back()["POSITION"] = add_vertex_rows(glb, shape.moves);
  }
  return primitive;
}

// Joints that move no vertex are listed too, so that importers make bones of them.
std::size_t add_gltf_skin(GlbBuilder& glb, const Model& model, const std::vector<Affine>& world,
                          std::vector<Model::Bind> binds, NodeIndex first_node) {
  const Affine file_from_mesh = world[binds[0].node] * binds[0].node_from_mesh;
  std::vector<bool> listed(model.nodes.size());
  for (const Model::Bind& bind : binds) listed[bind.node] = true;
  for (NodeIndex n = 0; n < model.nodes.size(); ++n) {
    if (listed[n] || model.nodes[n].joint == kNoJoint || is_flat(world[n].linear())) continue;
    binds.push_back({n, world[n].inverse() * file_from_mesh});
  }
  nlohmann::json skin;
  std::vector<float> matrices;
  for (const auto& [node, node_from_mesh] : binds) {
    skin["joints"].push_back(first_node + node);
    matrices.insert(matrices.end(), node_from_mesh.data(), node_from_mesh.data() + 16);
  }
  skin["inverseBindMatrices"] = glb.add_floats(matrices, 16, GlbBuilder::Use::kOther);
  return glb.add("skins", std::move(skin));
}

}  // namespace

GlbBuilder::GlbBuilder(const Model& model) {
  json_["asset"]["version"] = "2.0";
  json_["asset"]["generator"] = "Sinew";
  json_["scene"] = 0;
  json_["scenes"][0] = nlohmann::json::object();
  add_model(model);
}

NodeIndex GlbBuilder::add_model(const Model& model, const std::string& name_prefix,
                                NodeIndex parent) {
  const NodeIndex first = list_size(*this, "nodes");
  for (const Model::Node& node : model.nodes)
    set_transform(add("nodes", {{"name", name_prefix + node.name}}), node.local);
  for (NodeIndex n = 0; n < model.nodes.size(); ++n)
    hang(first + n, model.nodes[n].parent == kNoNode ? parent : first + model.nodes[n].parent);
  const std::size_t first_material = list_size(*this, "materials");
  const auto is_added = [&](const Model::Mesh& mesh) { return meshes_.contains(&mesh); };
  if (std::ranges::none_of(model.meshes, is_added)) add_gltf_materials(*this, model);
  const std::vector<Affine> world = file_from_nodes(model);
  for (const Model::Mesh& mesh : model.meshes) {
    if (mesh.surfaces.empty()) continue;
    if (!is_added(mesh)) {
      nlohmann::json item;
      item["name"] = mesh.name;
      for (const Model::Surface& surface : mesh.surfaces)
        item["primitives"].push_back(gltf_primitive(*this, model, surface, first_material));
      for (const Model::BlendShape& shape : mesh.surfaces[0].shapes)
        item["extras"]["targetNames"].push_back(shape.name);
      meshes_[&mesh] = add("meshes", std::move(item));
    }
    json_["nodes"][first + mesh.node]["mesh"] = meshes_[&mesh];
    if (!mesh.binds.empty())
      json_["nodes"][first + mesh.node]["skin"] =
          add_gltf_skin(*this, model, world, mesh.binds, first);
  }
  return first;
}

}  // namespace sinew::formats
