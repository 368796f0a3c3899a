#include "core/body/shapes.hpp"
#include "formats/character/character_file.hpp"
#include "formats/character/images.hpp"

namespace sinew::formats {
namespace {

Model::Surface surface_of(const Skin& skin) {
  Model::Surface surface{.triangles = skin.triangles, .material = 0};
  for (const Skin::Vertex& vertex : skin.vertices) {
    surface.positions.emplace_back(vertex.position.cast<float>());
    surface.colours.emplace_back(linear_from_srgb(vertex.colour).cast<float>().homogeneous());
    std::vector<Model::Influence>& influences = surface.influences.emplace_back();
    for (std::size_t i = 0; i < vertex.joints.size(); ++i) {
      influences.push_back({static_cast<std::uint32_t>(vertex.joints[i]), vertex.weights[i]});
    }
    normalise(influences);
  }
  surface.normals = smooth_normals(surface.positions, surface.triangles);
  return surface;
}

}  // namespace

CharacterFile character_file_of(const Character& character) {
  CharacterFile file{.character = character};
  Model& model = file.model;
  const Skeleton& skeleton = character.skeleton;
  Model::Mesh mesh{.name = character.name, .node = skeleton.size()};
  NameGiver names;
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    const NodeIndex parent = j == 0 ? kNoNode : skeleton[j].parent;
    model.nodes.push_back({names.unique(skeleton[j].name), parent, {skeleton[j].offset}, j});
    file.joint_nodes.push_back(j);
    mesh.binds.push_back({j, Trs{-skeleton.rest_position(j)}.matrix()});
  }
  if (!character.skin.triangles.empty()) {
    model.nodes.push_back({names.unique("Body")});
    model.materials.push_back({.name = character.name});
    mesh.surfaces.push_back(surface_of(character.skin));
    model.meshes.push_back(std::move(mesh));
  }
  file.rest = local_transforms(model);
  return file;
}

}  // namespace sinew::formats
