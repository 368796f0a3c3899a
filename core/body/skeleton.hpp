#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/body/joint_limits.hpp"
#include "core/math/types.hpp"

namespace sinew::inline core {

using JointIndex = std::size_t;
inline constexpr JointIndex kNoJoint = std::numeric_limits<JointIndex>::max();

enum class JointKind : std::uint8_t { kBall, kHinge, kFixed };

// A joint and the bone that it turns. At rest every joint has the world's axes.
struct Joint {
  std::string name;
  JointIndex parent = kNoJoint;
  // From the parent's joint. The root's is where it stands at rest, above the floor.
  Vec3 offset = Vec3::Zero();
  // Where a bone without children ends.
  std::optional<Vec3> tip;
  JointKind kind = JointKind::kBall;
  JointLimits limits;
  // How firmly the joint returns to rest, against a marker's weight of 1: in square metres, so
  // 1e-4 is as firm as a marker 1 cm from the joint. Too little lets skin movement wring the joint.
  double stiffness = 0;
  // What a fixed joint is shown with.
  Quat held = Quat::Identity();
};

struct SkeletonTemplate;

// Joints with each parent before its children. The first is the root.
struct Skeleton {
  std::vector<Joint> joints;
  // Null but for an actor's, whose joints are the template's with other offsets.
  std::shared_ptr<const SkeletonTemplate> made_from;

  std::size_t size() const { return joints.size(); }
  const Joint& operator[](JointIndex joint) const { return joints[joint]; }

  std::optional<JointIndex> find(std::string_view name) const;
  // Throws std::invalid_argument if there is no such joint.
  JointIndex index_of(std::string_view name) const;
  // True for the joint itself too.
  bool is_below(JointIndex joint, JointIndex ancestor) const;
  // The first child, which continues the chain.
  std::optional<JointIndex> next_joint(JointIndex joint) const;
  // From the joint to the next one, or to the tip.
  Vec3 bone(JointIndex joint) const;
  // In the world, standing at the origin.
  Vec3 rest_position(JointIndex joint) const;
};

// Some joints as a skeleton of their own. The first is its root, and each other's parent is among
// them.
Skeleton sub_skeleton(const Skeleton& skeleton, const std::vector<JointIndex>& joints);

inline constexpr std::array<std::string_view, 2> kSides{"Left", "Right"};

// "Left" and "Foot" make "LeftFoot".
std::string sided(std::size_t side, std::string_view part);

// The same joint's name on the other side; its own if it has no side.
std::string twin_name(std::string_view name);

// A joint that has left its place on its parent.
struct Shift {
  JointIndex joint = 0;
  // Added to the joint's offset.
  Vec3 by = Vec3::Zero();
};

struct Pose {
  Vec3 root_position = Vec3::Zero();
  // parent_from_joint; for the root, world_from_joint.
  std::vector<Quat> rotations;
  // In the joints' order, and never the root. Only characters have them, as for hips under a root.
  std::vector<Shift> shifts;
};

Pose rest_pose(const Skeleton& skeleton);

// A joint in the world. It has a matrix because each rotates many points.
struct Placement {
  Mat3 rotation = Mat3::Identity();
  Vec3 position = Vec3::Zero();

  Vec3 operator*(const Vec3& local) const { return rotation * local + position; }
  Vec3 to_local(const Vec3& world) const { return rotation.transpose() * (world - position); }
};

void forward_kinematics(const Skeleton& skeleton, const Pose& pose,
                        std::vector<Placement>& world_from_joint);
std::vector<Placement> forward_kinematics(const Skeleton& skeleton, const Pose& pose);

// The same in quaternions.
void place_joints(const Skeleton& skeleton, const Pose& pose,
                  std::vector<Rigid3>& world_from_joint);
// One joint alone, for the cost of its ancestors.
Rigid3 world_from_joint(const Skeleton& skeleton, const Pose& pose, JointIndex joint);

}  // namespace sinew::inline core
