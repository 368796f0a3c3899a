#include <algorithm>

#include "formats/character/model_file.hpp"

namespace sinew::formats {
namespace {

// The nearest rotation that takes axes to axes.
Mat3 nearest_quarter_turns(const Mat3& rotation) {
  Mat3 left = rotation.cwiseAbs();
  Mat3 snapped = Mat3::Zero();
  for (int pick = 0; pick < 3; ++pick) {
    Eigen::Index row = 0;
    Eigen::Index column = 0;
    left.maxCoeff(&row, &column);
    snapped(row, column) = 1;
    if ((pick < 2 ? rotation(row, column) : snapped.determinant()) < 0) snapped(row, column) = -1;
    left.row(row).setConstant(-1);
    left.col(column).setConstant(-1);
  }
  return snapped;
}

// The file does not say where a mesh was when it was bound. It is taken to have stood square to the
// axes, with its topmost bone where that is now.
Affine guess_file_from_mesh(const Model::Bind& top, const Affine& file_from_top) {
  Affine file_from_mesh = file_from_top * top.node_from_mesh;
  const Mat3 rotation = nearest_rotation(file_from_mesh.linear()).toRotationMatrix();
  file_from_mesh.linear() =
      nearest_quarter_turns(rotation) * rotation.transpose() * file_from_mesh.linear();
  file_from_mesh.translation() =
      file_from_top.translation() -
      file_from_mesh.linear() * top.node_from_mesh.inverse().translation();
  return file_from_mesh;
}

// Each mesh has a space of its own, so later ones are tied to the first by a bone that they share.
std::vector<std::optional<Affine>> bound_places(const Model& model,
                                                const std::vector<NodeIndex>& order) {
  const std::vector<Affine> world = file_from_nodes(model);
  std::vector<std::size_t> rank(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) rank[order[i]] = i;
  std::multimap<std::size_t, const Model::Mesh*, std::greater<>> largest_first;
  for (const Model::Mesh& mesh : model.meshes) largest_first.emplace(mesh.binds.size(), &mesh);

  std::vector<std::optional<Affine>> places(order.size());
  std::optional<Affine> file_from_mesh;
  for (const auto& [size, mesh] : largest_first) {
    std::vector<Model::Bind> binds = mesh->binds;
    std::erase_if(binds, [](const auto& bind) { return is_flat(bind.node_from_mesh.linear()); });
    if (binds.empty()) continue;
    const auto shared = std::ranges::find_if(
        binds, [&](const auto& bind) { return places[bind.node].has_value(); });
    if (shared != binds.end()) {
      file_from_mesh = *places[shared->node] * shared->node_from_mesh;
    } else if (!file_from_mesh) {
      const auto top = std::ranges::min_element(binds, {}, [&](auto& b) { return rank[b.node]; });
      file_from_mesh = guess_file_from_mesh(*top, world[top->node]);
    }
    for (const Model::Bind& bind : binds) {
      if (!places[bind.node]) places[bind.node] = *file_from_mesh * bind.node_from_mesh.inverse();
    }
  }
  return places;
}

}  // namespace

std::optional<std::vector<Trs>> bind_pose(const Model& model) {
  const std::vector<NodeIndex> order = parents_first(model);
  const std::vector<std::optional<Affine>> places = bound_places(model, order);
  std::vector<Trs> locals = local_transforms(model);
  std::vector<Affine> world(locals.size());
  bool differs = false;
  for (const NodeIndex n : order) {
    const Model::Node& node = model.nodes[n];
    const Affine above = node.parent == kNoNode ? Affine::Identity() : world[node.parent];
    if (places[n] && node.joint != kNoJoint && !is_flat(above.linear())) {
      const Affine local = above.inverse() * *places[n];
      locals[n].translation = local.translation();
      locals[n].rotation =
          nearest_rotation(local.linear() * node.local.scale.cwiseInverse().asDiagonal());
      differs = differs || locals[n].rotation.angularDistance(node.local.rotation) > radians(1);
    }
    world[n] = above * locals[n].matrix();
  }
  return differs ? std::optional(std::move(locals)) : std::nullopt;
}

}  // namespace sinew::formats
