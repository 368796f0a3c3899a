#include "core/humanoid/rig_shape.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/humanoid/bone_names.hpp"
#include "core/text/letters.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kMostRigJoints = 10'000;

// People leave out the namespace, and type in either case.
std::optional<JointIndex> joint_called(const Skeleton& skeleton, const std::string& name) {
  if (const auto exact = skeleton.find(name)) return exact;
  const auto plain = [](std::string_view text) {
    return lower_case(text.substr(text.find_last_of(":|") + 1));
  };
  std::optional<JointIndex> found;
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    if (plain(skeleton[j].name) != plain(name)) continue;
    if (found) return std::nullopt;
    found = j;
  }
  return found;
}

BoneMap joints_of_hints(const Skeleton& skeleton, const HumanoidHints& hints) {
  BoneMap joints;
  for (const auto& hint : hints.bones) {
    const std::string& bone = hint.first;
    const std::string& node = hint.second;
    const auto fail = [&](const std::string& cause) {
      const auto place = hints.places.find(bone);
      throw std::invalid_argument(place == hints.places.end() ? cause
                                                              : place->second + ": " + cause);
    };
    const HumanoidBone* known = humanoid_bone(bone);
    if (known == nullptr) fail("there is no humanoid bone named " + bone);
    if (node.empty() && known->required) fail("a humanoid cannot do without " + bone);
    const auto joint = node.empty() ? kNoJoint : joint_called(skeleton, node);
    if (!joint) fail("the rig has no one joint named \"" + hint.second + "\" to be " + hint.first);
    for (const auto& [other, taken] : joints) {
      if (taken != *joint || taken == kNoJoint) continue;
      fail(std::string("\"").append(node).append("\" cannot be both ").append(other) + " and " +
           hint.first);
    }
    joints[bone] = *joint;
  }
  return joints;
}

}  // namespace

RigShape::RigShape(const Skeleton& skeleton, const std::vector<Pose>& poses, const Skin& skin,
                   const HumanoidHints& hints)
    : joint_count_(skeleton.size()), nodes_(skeleton.size()) {
  if (joint_count_ > kMostRigJoints) {
    throw std::invalid_argument("it has " + std::to_string(joint_count_) +
                                " joints, and the most is " + std::to_string(kMostRigJoints));
  }
  hinted_ = joints_of_hints(skeleton, hints);
  for (JointIndex j = 0; j < joint_count_; ++j) {
    nodes_[j].parent = skeleton[j].parent;
    nodes_[j].name = read_name(skeleton[j].name);
    if (skeleton[j].tip) nodes_.emplace_back().parent = j;
  }
  for (const Pose& pose : poses) {
    const std::vector<Placement> placements = forward_kinematics(skeleton, pose);
    std::vector<Vec3>& points = positions_.emplace_back();
    for (JointIndex n = 0; n < nodes_.size(); ++n) {
      const JointIndex parent = nodes_[n].parent;
      points.push_back(is_joint(n) ? placements[n].position
                                   : placements[parent] * *skeleton[parent].tip);
      if (!points.back().allFinite()) throw std::invalid_argument("a joint is at no finite place");
    }
  }
  weigh(skin);
  index_tree();
}

void RigShape::weigh(const Skin& skin) {
  for (const Skin::Vertex& vertex : skin.vertices) {
    for (std::size_t i = 0; i < vertex.joints.size(); ++i) {
      if (!(vertex.weights[i] > 0) || !is_joint(vertex.joints[i])) continue;
      nodes_[vertex.joints[i]].weight += vertex.weights[i];
      nodes_[vertex.joints[i]].skin_centre += vertex.position * vertex.weights[i];
    }
  }
  for (Node& node : nodes_) {
    if (node.weight > 0) node.skin_centre /= node.weight;
    node.weight_below = node.weight;
  }
}

void RigShape::index_tree() {
  count_.assign(nodes_.size(), 1);
  order_.assign(nodes_.size(), 0);
  for (JointIndex n = 0; n < nodes_.size(); ++n) nodes_[n].furthest = n;
  for (JointIndex n = nodes_.size() - 1; n > 0; --n) {
    const JointIndex above = nodes_[n].parent;
    Node& parent = nodes_[above];
    parent.weight_below += nodes_[n].weight_below;
    parent.height = std::max(parent.height, nodes_[n].height + 1);
    count_[above] += count_[n];
    const auto reach = [&](JointIndex end) { return (at(0, end) - at(0, above)).norm(); };
    for (const JointIndex end : {n, nodes_[n].furthest}) {
      if (reach(end) > reach(parent.furthest)) parent.furthest = end;
    }
  }
  for (JointIndex n = 1; n < nodes_.size(); ++n) {
    Node& parent = nodes_[nodes_[n].parent];
    order_[n] = parent.children.empty()
                    ? order_[nodes_[n].parent] + 1
                    : order_[parent.children.back()] + count_[parent.children.back()];
    nodes_[n].depth = parent.depth + 1;
    parent.children.push_back(n);
  }
}

double RigShape::distance(JointIndex a, JointIndex b) const {
  double sum = 0;
  for (const std::vector<Vec3>& points : positions_) sum += (points[a] - points[b]).norm();
  return sum / static_cast<double>(positions_.size());
}

JointIndex RigShape::fork_of(JointIndex a, JointIndex b) const {
  while (!is_below(b, a)) a = nodes_[a].parent;
  return a;
}

std::vector<JointIndex> RigShape::way(JointIndex from, JointIndex to) const {
  std::vector<JointIndex> nodes;
  for (; !is_below(from, to); to = nodes_[to].parent) nodes.push_back(to);
  std::ranges::reverse(nodes);
  return nodes;
}

JointIndex RigShape::hinted(std::string_view bone) const {
  const auto found = hinted_.find(bone);
  return found == hinted_.end() ? kNoJoint : found->second;
}

}  // namespace sinew::inline core
