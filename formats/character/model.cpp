#include "formats/character/model.hpp"

#include <algorithm>
#include <cmath>

namespace sinew::formats {
namespace {

using Affine3f = Eigen::Matrix<float, 3, 4>;

void pose_surface(Model::Surface& surface, const std::vector<Affine3f>& file_from_mesh) {
  for (std::size_t v = 0; v < surface.positions.size(); ++v) {
    Affine3f blend = file_from_mesh.front();
    if (!surface.influences.empty()) {
      blend.setZero();
      for (const auto& [bind, weight] : surface.influences[v])
        blend += weight * file_from_mesh[bind];
    }
    const Eigen::Matrix3f linear = blend.leftCols<3>();
    surface.positions[v] = linear * surface.positions[v] + blend.col(3);
    if (!surface.normals.empty()) surface.normals[v] = (linear * surface.normals[v]).normalized();
    for (Model::BlendShape& shape : surface.shapes) shape.moves[v] = linear * shape.moves[v];
  }
  if (file_from_mesh.front().leftCols<3>().determinant() >= 0) return;
  for (auto& triangle : surface.triangles) std::swap(triangle[1], triangle[2]);
}

}  // namespace

Affine Trs::matrix() const {
  Affine transform = Affine::Identity();
  transform.linear() = rotation.toRotationMatrix() * scale.asDiagonal();
  transform.translation() = translation;
  return transform;
}

bool is_flat(const Mat3& linear) {
  const double size = linear.norm();
  return !std::isfinite(size) || std::abs(linear.determinant()) <= 1e-12 * size * size * size;
}

Quat nearest_rotation(const Mat3& linear) {
  if (is_flat(linear)) return Quat::Identity();
  // Newton's iteration for the polar decomposition.
  Mat3 rotation = linear / std::cbrt(linear.determinant());
  for (int step = 0; step < 40; ++step) {
    const Mat3 change = (rotation.inverse().transpose() - rotation) / 2;
    rotation += change;
    if (change.squaredNorm() < 1e-12) break;
  }
  return Quat(rotation).normalized();
}

Trs to_trs(const Affine& transform) {
  const Quat rotation = nearest_rotation(transform.linear());
  return {transform.translation(), rotation,
          (rotation.toRotationMatrix().transpose() * transform.linear()).diagonal()};
}

std::vector<std::vector<NodeIndex>> children_of(const Model& model) {
  std::vector<std::vector<NodeIndex>> children(model.nodes.size());
  for (NodeIndex n = 0; n < model.nodes.size(); ++n) {
    if (model.nodes[n].parent != kNoNode) children[model.nodes[n].parent].push_back(n);
  }
  return children;
}

std::vector<NodeIndex> parents_first(const Model& model) {
  const auto children = children_of(model);
  std::vector<NodeIndex> pending;
  for (NodeIndex n = model.nodes.size(); n-- > 0;) {
    if (model.nodes[n].parent == kNoNode) pending.push_back(n);
  }
  std::vector<NodeIndex> order;
  while (!pending.empty()) {
    order.push_back(pending.back());
    pending.pop_back();
    pending.insert(pending.end(), children[order.back()].rbegin(), children[order.back()].rend());
  }
  return order;
}

std::vector<NodeIndex> top_nodes(const Model& model) {
  std::vector<NodeIndex> tops(model.nodes.size());
  for (const NodeIndex n : parents_first(model)) {
    tops[n] = model.nodes[n].parent == kNoNode ? n : tops[model.nodes[n].parent];
  }
  return tops;
}

std::vector<bool> bound_nodes(const Model& model) {
  std::vector<bool> bound(model.nodes.size());
  for (const Model::Mesh& mesh : model.meshes) {
    for (const Model::Bind& bind : mesh.binds) bound[bind.node] = true;
  }
  return bound;
}

std::vector<Trs> local_transforms(const Model& model) {
  std::vector<Trs> locals(model.nodes.size());
  std::ranges::transform(model.nodes, locals.begin(), &Model::Node::local);
  return locals;
}

std::vector<Affine> file_from_nodes(const Model& model) {
  return file_from_nodes(model, local_transforms(model));
}

std::vector<Affine> file_from_nodes(const Model& model, std::span<const Trs> locals) {
  std::vector<Affine> world(model.nodes.size(), Affine::Identity());
  for (const NodeIndex n : parents_first(model)) {
    const NodeIndex parent = model.nodes[n].parent;
    world[n] = parent == kNoNode ? locals[n].matrix() : world[parent] * locals[n].matrix();
  }
  return world;
}

Model::Mesh posed(Model::Mesh mesh, std::span<const Affine> file_from_node) {
  std::vector<Affine3f> file_from_mesh;
  for (Model::Bind& bind : mesh.binds) {
    const Affine& node = file_from_node[bind.node];
    file_from_mesh.emplace_back((node * bind.node_from_mesh).affine().cast<float>());
    bind.node_from_mesh = is_flat(node.linear()) ? Affine::Identity() : node.inverse();
  }
  if (mesh.binds.empty()) file_from_mesh = {file_from_node[mesh.node].affine().cast<float>()};
  for (Model::Surface& surface : mesh.surfaces) pose_surface(surface, file_from_mesh);
  return mesh;
}

void normalise(std::vector<Model::Influence>& influences) {
  std::ranges::sort(influences, {}, &Model::Influence::bind);
  for (std::size_t i = 1; i < influences.size(); ++i) {
    if (influences[i].bind != influences[i - 1].bind) continue;
    influences[i].weight += std::exchange(influences[i - 1].weight, 0.0F);
  }
  std::erase_if(influences, [](const Model::Influence& each) { return !(each.weight > 0); });
  if (influences.empty()) influences = {{0, 1}};
  std::ranges::sort(influences, std::greater{}, &Model::Influence::weight);
  float total = 0;
  for (const Model::Influence& each : influences) total += each.weight;
  for (Model::Influence& each : influences) each.weight /= total;
}

std::string NameGiver::unique(const std::string& wish) {
  std::string name = wish;
  while (!taken_.insert(name).second) name = wish + "_" + std::to_string(++repeats_[wish] + 1);
  return name;
}

}  // namespace sinew::formats
