#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/body/character.hpp"

namespace sinew::server {

// A character as the VMC protocol sees it: Unity's humanoid bones, each in its parent's frame. All
// is still in our axes.
class Avatar {
 public:
  struct Bone {
    // As in "LeftUpperArm".
    std::string name;
    Rigid3 parent_from_bone;
  };

  // With `normalised`, or for a character without axes of its own, the T-pose has no rotation.
  Avatar(const Character& character, bool normalised);

  // The result is valid until the next call.
  std::span<const Bone> bones_in(const Pose& pose);

  // Turns a finger's joint from the T-pose. Any other bone is left as it is.
  void bend_finger(std::string_view name, const Quat& rotation, Pose& pose) const;

 private:
  struct Link {
    JointIndex joint = 0;
    // The nearest joint above it that is sent; kNoJoint for the world.
    JointIndex ancestor = kNoJoint;
    // A receiver sets a bone against its parent node, and leaves nodes that are not sent at rest.
    Placement ancestor_from_parent;
    double parent_scale = 1;
  };

  Link link_of(const Character& character, JointIndex joint, bool own_axes) const;

  Skeleton skeleton_;
  std::vector<Placement> t_pose_;
  // For each joint, from the axes that are sent to the joint's.
  std::vector<Mat3> axes_;
  std::vector<Link> links_;
  std::vector<Bone> bones_;
  std::map<std::string, JointIndex, std::less<>> fingers_;
  std::vector<Placement> world_;
};

}  // namespace sinew::server
