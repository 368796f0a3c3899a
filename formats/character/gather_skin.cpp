#include <algorithm>
#include <stdexcept>

#include "formats/character/images.hpp"
#include "formats/character/model_file.hpp"

namespace sinew::formats {
namespace {

// The joint that carries each node: its own or the nearest above it.
std::vector<JointIndex> carrying_joints(const Model& model) {
  std::vector<JointIndex> joints(model.nodes.size());
  for (const NodeIndex n : parents_first(model)) {
    const Model::Node& node = model.nodes[n];
    joints[n] = node.joint != kNoJoint || node.parent == kNoNode ? node.joint : joints[node.parent];
  }
  return joints;
}

// The nodes above the first fork of the skeleton hold the scenery, if they are no bones.
std::vector<bool> scenery_holders(const Model& model) {
  const auto children = children_of(model);
  const std::vector<bool> bound = bound_nodes(model);
  const auto is_joint = [&](NodeIndex n) { return model.nodes[n].joint != kNoJoint; };
  std::vector<bool> holders(model.nodes.size());
  for (const NodeIndex n : parents_first(model)) {
    if (!is_joint(n)) continue;
    if (bound[n] || std::ranges::count_if(children[n], is_joint) != 1) break;
    holders[model.nodes[n].joint] = true;
  }
  return holders;
}

Skin::Vertex skin_vertex(const Model::Surface& surface, std::size_t v,
                         const std::vector<JointIndex>& bind_joints) {
  Skin::Vertex vertex{.position = surface.positions[v].cast<double>()};
  if (!vertex.position.allFinite()) throw std::invalid_argument("a vertex is infinitely far away");
  if (surface.influences.empty()) {
    vertex.joints[0] = bind_joints.front();
    vertex.weights[0] = 1;
    return vertex;
  }
  const std::size_t count = std::min(surface.influences[v].size(), vertex.joints.size());
  float total = 0;
  for (std::size_t i = 0; i < count; ++i) total += surface.influences[v][i].weight;
  for (std::size_t i = 0; i < count; ++i) {
    vertex.joints[i] = bind_joints[surface.influences[v][i].bind];
    vertex.weights[i] = surface.influences[v][i].weight / total;
  }
  return vertex;
}

// A surface's vertices in the skin, whose colours are still linear.
struct PaintJob {
  const Model::Surface* surface = nullptr;
  std::size_t first = 0;
};

void paint_skin(const Model& model, const std::vector<PaintJob>& jobs, Skin& skin) {
  std::map<std::size_t, std::vector<PaintJob>> by_texture;
  for (const PaintJob& job : jobs) {
    const Model::Surface& surface = *job.surface;
    const Model::Material plain{.colour =
                                    Eigen::Vector4d::Constant(surface.colours.empty() ? 0.8 : 1)};
    const Model::Material& material = surface.material ? model.materials[*surface.material] : plain;
    for (std::size_t v = 0; v < surface.positions.size(); ++v) {
      Vec3& colour = skin.vertices[job.first + v].colour = material.colour.head<3>();
      if (!surface.colours.empty())
        colour.array() *= surface.colours[v].head<3>().cast<double>().array();
    }
    if (material.colour_texture) by_texture[*material.colour_texture].push_back(job);
  }
  for (const auto& [texture, painted] : by_texture) {
    const auto image = TextureImage::decode(model.textures[texture].bytes);
    if (!image) continue;
    for (const auto& [surface, first] : painted) {
      for (std::size_t v = 0; v < surface->uvs.size(); ++v) {
        if (!surface->uvs[v].allFinite()) continue;
        skin.vertices[first + v].colour.array() *=
            linear_from_srgb(image->colour_at(surface->uvs[v])).array();
      }
    }
  }
  for (Skin::Vertex& vertex : skin.vertices) vertex.colour = srgb_from_linear(vertex.colour);
}

}  // namespace

std::vector<std::vector<JointIndex>> moving_joints(const Model& model) {
  const std::vector<JointIndex> carriers = carrying_joints(model);
  const std::vector<bool> holds_scenery = scenery_holders(model);
  std::vector<std::vector<JointIndex>> all;
  for (const Model::Mesh& mesh : model.meshes) {
    std::vector<JointIndex>& joints = all.emplace_back();
    for (const Model::Bind& bind : mesh.binds) joints.push_back(carriers[bind.node]);
    if (mesh.binds.empty()) joints = {carriers[mesh.node]};
    const auto moves = [&](JointIndex joint) { return joint != kNoJoint && !holds_scenery[joint]; };
    if (std::ranges::none_of(joints, moves)) joints.clear();
    std::ranges::replace(joints, kNoJoint, JointIndex{0});
  }
  return all;
}

Skin gather_skin(const Model& model, std::span<const Affine> file_from_node) {
  const auto joints_of_meshes = moving_joints(model);
  Skin skin;
  std::vector<PaintJob> jobs;
  for (const Model::Mesh& mesh : model.meshes) {
    const std::vector<JointIndex>& joints = joints_of_meshes[&mesh - model.meshes.data()];
    if (joints.empty()) continue;
    const Model::Mesh at_rest = posed(mesh, file_from_node);
    for (std::size_t s = 0; s < mesh.surfaces.size(); ++s) {
      const Model::Surface& surface = at_rest.surfaces[s];
      const auto first = static_cast<std::uint32_t>(skin.vertices.size());
      jobs.push_back({&mesh.surfaces[s], first});
      for (std::size_t v = 0; v < surface.positions.size(); ++v) {
        skin.vertices.push_back(skin_vertex(surface, v, joints));
      }
      for (const auto& [a, b, c] : surface.triangles) {
        skin.triangles.push_back({first + a, first + b, first + c});
      }
    }
  }
  paint_skin(model, jobs, skin);
  return skin;
}

}  // namespace sinew::formats
