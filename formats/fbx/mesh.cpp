#include <algorithm>

#include "formats/character/images.hpp"
#include "formats/fbx/rig.hpp"

namespace sinew::formats {
namespace {

template <class Vector>
void append_components(std::vector<double>& list, const Vector& vector) {
  list.insert(list.end(), vector.data(), vector.data() + vector.size());
}

// Values for some of a mesh's vertices.
struct SparseValues {
  std::vector<std::int32_t> vertices;
  std::vector<double> values;
};

// A mesh's surfaces as one geometry.
struct JoinedMesh {
  std::vector<double> positions, normals, uvs, colours;
  std::vector<std::int32_t> corners;
  // Per triangle, into `materials`.
  std::vector<std::int32_t> slots;
  std::vector<FbxId> materials;
  std::map<NodeIndex, SparseValues> weights;
  std::vector<std::pair<std::string, SparseValues>> shapes;

  void add_vertex(const Model::Mesh& mesh, const Model::Surface& surface, std::size_t v);
  void add_shape(const Model::BlendShape& shape, std::int32_t first);
  void add(const Model::Mesh& mesh, const Model::Surface& surface, FbxId material);
};

void JoinedMesh::add_vertex(const Model::Mesh& mesh, const Model::Surface& surface, std::size_t v) {
  const auto index = static_cast<std::int32_t>(positions.size() / 3);
  append_components(positions, surface.positions[v]);
  if (!surface.normals.empty()) append_components(normals, surface.normals[v]);
  append_components(uvs, surface.uvs.empty() ? Vec2::Zero().eval()
                                             : Vec2(surface.uvs[v].x(), 1 - surface.uvs[v].y()));
  Eigen::Vector4d colour = Eigen::Vector4d::Ones();
  if (!surface.colours.empty()) {
    colour = surface.colours[v].cast<double>();
    colour.head<3>() = srgb_from_linear(colour.head<3>());
  }
  append_components(colours, colour);
  if (surface.influences.empty() || mesh.binds.empty()) return;
  for (const Model::Influence& influence : surface.influences[v]) {
    SparseValues& cluster = weights[mesh.binds[influence.bind].node];
    if (cluster.vertices.empty() || cluster.vertices.back() != index) {
      cluster.vertices.push_back(index);
      cluster.values.push_back(0);
    }
    cluster.values.back() += influence.weight;
  }
}

void JoinedMesh::add_shape(const Model::BlendShape& shape, std::int32_t first) {
  auto known = std::ranges::find(shapes, shape.name, &decltype(shapes)::value_type::first);
  if (known == shapes.end()) known = shapes.insert(known, {shape.name, {}});
  for (std::size_t v = 0; v < shape.moves.size(); ++v) {
    if (shape.moves[v].isZero(0)) continue;
    known->second.vertices.push_back(first + static_cast<std::int32_t>(v));
    append_components(known->second.values, shape.moves[v]);
  }
}

void JoinedMesh::add(const Model::Mesh& mesh, const Model::Surface& surface, FbxId material) {
  const auto first = static_cast<std::int32_t>(positions.size() / 3);
  for (std::size_t v = 0; v < surface.positions.size(); ++v) add_vertex(mesh, surface, v);
  for (const Model::BlendShape& shape : surface.shapes) add_shape(shape, first);
  const auto slot = std::ranges::find(materials, material) - materials.begin();
  if (slot == std::ssize(materials)) materials.push_back(material);
  for (const auto& [a, b, c] : surface.triangles) {
    if (a == b || b == c || c == a) continue;
    for (const std::uint32_t v : {a, b, c}) corners.push_back(first + static_cast<std::int32_t>(v));
    slots.push_back(static_cast<std::int32_t>(slot));
  }
}

FbxRecord& add_layer_element(FbxRecord& geometry, FbxRecord& layer, const std::string& kind,
                             const char* name, const char* mapping, const char* reference) {
  FbxRecord& entry = layer.add("LayerElement");
  entry.add("Type", {"LayerElement" + kind});
  entry.add("TypedIndex", {0});
  FbxRecord& element = geometry.add("LayerElement" + kind, {0});
  element.add("Version", {101});
  element.add("Name", {name});
  element.add("MappingInformationType", {mapping});
  element.add("ReferenceInformationType", {reference});
  return element;
}

void fill_geometry(FbxRecord& geometry, const Model::Mesh& mesh, const JoinedMesh& joined) {
  // A polygon's last corner is written with its bits flipped.
  std::vector<std::int32_t> polygons = joined.corners;
  for (std::size_t i = 2; i < polygons.size(); i += 3) polygons[i] = -polygons[i] - 1;
  geometry.add("Vertices", {joined.positions});
  geometry.add("PolygonVertexIndex", {polygons});
  geometry.add("GeometryVersion", {124});
  FbxRecord layer{"Layer", {0}};
  layer.add("Version", {100});
  if (joined.normals.size() == joined.positions.size()) {
    add_layer_element(geometry, layer, "Normal", "", "ByVertice", "Direct")
        .add("Normals", {joined.normals});
  }
  if (std::ranges::any_of(mesh.surfaces, [](const auto& s) { return !s.colours.empty(); })) {
    FbxRecord& element =
        add_layer_element(geometry, layer, "Color", "Colour", "ByPolygonVertex", "IndexToDirect");
    element.add("Colors", {joined.colours});
    element.add("ColorIndex", {joined.corners});
  }
  if (std::ranges::any_of(mesh.surfaces, [](const auto& s) { return !s.uvs.empty(); })) {
    FbxRecord& element =
        add_layer_element(geometry, layer, "UV", "UVMap", "ByPolygonVertex", "IndexToDirect");
    element.add("UV", {joined.uvs});
    element.add("UVIndex", {joined.corners});
  }
  const bool one = joined.materials.size() == 1;
  add_layer_element(geometry, layer, "Material", "", one ? "AllSame" : "ByPolygon", "IndexToDirect")
      .add("Materials", {one ? std::vector<std::int32_t>{0} : joined.slots});
  geometry.children.push_back(std::move(layer));
}

void add_skin(FbxRig& rig, FbxId geometry, const JoinedMesh& joined,
              std::span<const Affine> file_from_node) {
  FbxScene& scene = rig.scene;
  const FbxId skin = scene.add("Deformer", "", "Deformer", "Skin");
  scene[skin].add("Version", {101});
  scene[skin].add("Link_DeformAcuracy", {50.0});
  scene.connect(skin, geometry);
  for (const auto& [node, weights] : joined.weights) {
    const FbxId id = scene.add("Deformer", "", "SubDeformer", "Cluster");
    FbxRecord& cluster = scene[id];
    cluster.add("Version", {100});
    cluster.add("UserData", {"", ""});
    cluster.add("Indexes", {weights.vertices});
    cluster.add("Weights", {weights.values});
    cluster.add("Transform", {file_from_node[node].inverse()});
    cluster.add("TransformLink", {file_from_node[node]});
    // Without this, Blender misplaces the mesh if the armature has a parent.
    cluster.add("TransformAssociateModel", {rig.file_from_armature});
    scene.connect(id, skin);
    scene.connect(rig.models[node], id);
  }
}

void add_blend_shapes(FbxScene& scene, FbxId geometry, JoinedMesh& joined) {
  const FbxId set = scene.add("Deformer", "", "Deformer", "BlendShape");
  scene[set].add("Version", {100});
  scene.connect(set, geometry);
  for (auto& [name, moves] : joined.shapes) {
    // Importers refuse a shape without vertices.
    if (moves.vertices.empty()) moves = {{0}, {0, 0, 0}};
    const FbxId channel = scene.add("Deformer", name, "SubDeformer", "BlendShapeChannel");
    scene[channel].add("Version", {100});
    scene[channel].add("DeformPercent", {0.0});
    scene[channel].add("FullWeights", {std::vector<double>(1, 100)});
    const FbxId shape = scene.add("Geometry", name, "Geometry", "Shape");
    scene[shape].add("Version", {100});
    scene[shape].add("Indexes", {moves.vertices});
    scene[shape].add("Vertices", {moves.values});
    scene[shape].add("Normals", {std::vector<double>(moves.values.size())});
    scene.connect(channel, set);
    scene.connect(shape, channel);
  }
}

}  // namespace

void add_fbx_mesh(FbxRig& rig, const Model::Mesh& mesh, FbxId model,
                  std::span<const FbxId> materials, std::span<const Affine> file_from_node) {
  JoinedMesh joined;
  for (const Model::Surface& surface : mesh.surfaces) {
    joined.add(mesh, surface, materials[surface.material.value_or(materials.size() - 1)]);
  }
  if (joined.corners.empty()) {
    rig.scene.set_subtype(model, "Null");
    return;
  }
  const FbxId geometry = rig.scene.add("Geometry", mesh.name, "Geometry", "Mesh");
  fill_geometry(rig.scene[geometry], mesh, joined);
  rig.scene.connect(geometry, model);
  for (const FbxId material : joined.materials) rig.scene.connect(material, model);
  if (!joined.weights.empty()) add_skin(rig, geometry, joined, file_from_node);
  if (!joined.shapes.empty()) add_blend_shapes(rig.scene, geometry, joined);
}

}  // namespace sinew::formats
