#pragma once

#include <vector>

#include "core/humanoid/humanoid.hpp"
#include "core/humanoid/name_clue.hpp"

namespace sinew::inline core {

// A rig as the search for its humanoid sees it: a tree of points in one pose or several.
class RigShape {
 public:
  struct Node {
    JointIndex parent = kNoJoint;
    std::vector<JointIndex> children;
    NameClue name;
    std::size_t depth = 0;
    // Nodes on the longest way down, itself included.
    std::size_t height = 1;
    // The node below it, or itself, that is furthest away in the first pose.
    JointIndex furthest = 0;
    // Skin weights summed: its own, and with those of all below it.
    double weight = 0;
    double weight_below = 0;
    // The middle of the skin that it moves.
    Vec3 skin_centre = Vec3::Zero();
  };

  // The joints keep their indices, and their tips follow as further nodes. Throws
  // std::invalid_argument for a rig that is too large, or a hint that cannot be followed.
  RigShape(const Skeleton& skeleton, const std::vector<Pose>& poses, const Skin& skin,
           const HumanoidHints& hints);

  const Node& operator[](JointIndex node) const { return nodes_[node]; }
  std::size_t joint_count() const { return joint_count_; }
  std::size_t pose_count() const { return positions_.size(); }
  bool is_joint(JointIndex node) const { return node < joint_count_; }
  const Vec3& at(std::size_t pose, JointIndex node) const { return positions_[pose][node]; }
  // The mean over the poses.
  double distance(JointIndex a, JointIndex b) const;

  // True for the node itself too.
  bool is_below(JointIndex node, JointIndex ancestor) const {
    return order_[node] >= order_[ancestor] && order_[node] < order_[ancestor] + count_[ancestor];
  }
  bool in_line(JointIndex a, JointIndex b) const { return is_below(a, b) || is_below(b, a); }
  JointIndex fork_of(JointIndex a, JointIndex b) const;
  // The ancestors of `to` that are not also ancestors of `from`, or `from`; downward, then `to`.
  std::vector<JointIndex> way(JointIndex from, JointIndex to) const;

  bool has_skin() const { return nodes_[0].weight_below > 0; }
  // The rig has a skin, and none of it follows this node.
  bool is_bare(JointIndex node) const { return has_skin() && nodes_[node].weight_below <= 0; }

  // The hints' bones. One that the rig is said to lack is kNoJoint.
  const BoneMap& hinted() const { return hinted_; }
  JointIndex hinted(std::string_view bone) const;

 private:
  void weigh(const Skin& skin);
  void index_tree();

  std::size_t joint_count_;
  std::vector<Node> nodes_;
  std::vector<std::vector<Vec3>> positions_;
  // Each node's place in a depth-first walk, and the number of nodes that it heads.
  std::vector<std::size_t> order_, count_;
  BoneMap hinted_;
};

}  // namespace sinew::inline core
