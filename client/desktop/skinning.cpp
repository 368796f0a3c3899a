#include "client/desktop/skinning.hpp"

namespace sinew::view {

Skinner::Skinner(std::shared_ptr<const Character> character) : rest_{{}, std::move(character)} {
  const Skin& skin = rest_.character->skin;
  for (const Skin::Vertex& vertex : skin.vertices) {
    rest_.vertices.push_back(
        {vertex.position.cast<float>(), Eigen::Vector3f::Zero(), vertex.colour.cast<float>()});
  }
  for (const auto& corners : skin.triangles) {
    const auto at = [&](int corner) { return rest_.vertices[corners[corner % 3]].position; };
    // By angle and not by area, or a long thin face would flatten the round end beside it.
    const Eigen::Vector3f normal = (at(1) - at(0)).cross(at(2) - at(0)).normalized();
    for (int i = 0; i < 3; ++i) {
      const float cosine = (at(i + 1) - at(i)).normalized().dot((at(i + 2) - at(i)).normalized());
      rest_.vertices[corners[i]].normal += std::acos(std::clamp(cosine, -1.0F, 1.0F)) * normal;
    }
  }
  const Skeleton& skeleton = rest_.character->skeleton;
  for (const Placement& joint : forward_kinematics(skeleton, rest_pose(skeleton))) {
    rest_joints_.push_back(joint.position);
  }
}

Surface Skinner::pose(std::span<const Placement> joints) const {
  using Move = Eigen::Matrix<float, 3, 4>;
  std::vector<Move> moves(joints.size());
  for (std::size_t j = 0; j < joints.size(); ++j) {
    moves[j].leftCols<3>() = joints[j].rotation.cast<float>();
    moves[j].col(3) = (joints[j] * -rest_joints_[j]).cast<float>();
  }
  Surface posed = rest_;
  for (std::size_t v = 0; v < posed.vertices.size(); ++v) {
    const Skin::Vertex& bound = rest_.character->skin.vertices[v];
    Move move = Move::Zero();
    for (std::size_t i = 0; i < bound.joints.size(); ++i) {
      move += bound.weights[i] * moves[bound.joints[i]];
    }
    Surface::Vertex& vertex = posed.vertices[v];
    vertex.position = move.leftCols<3>() * vertex.position + move.col(3);
    vertex.normal = move.leftCols<3>() * vertex.normal;
  }
  return posed;
}

}  // namespace sinew::view
