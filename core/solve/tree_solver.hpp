#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/body/skeleton.hpp"

namespace sinew {

// One Gauss-Newton step of inverse kinematics, in time linear in the joints and with no allocation.
//
// Points pulled toward targets make a normal matrix that is the joint-space inertia of point
// masses on the tree. So the step is the tree's response to a set of forces, and Featherstone's
// articulated-body recursion finds it without ever forming that matrix.
//
// Joint limits are hard. A joint at its limit is held there only while the step pushes outward.
class TreeSolver {
 public:
  explicit TreeSolver(Skeleton skeleton);

  const Skeleton& skeleton() const { return skeleton_; }

  // Starts a step from this pose, which must be within its limits.
  void begin(const Pose& pose);

  // The joints at the pose given to begin().
  const std::vector<Placement>& world() const { return world_; }

  // Asks the point of `bone` that is now at `point` to move by `wanted`. All in the world.
  void pull(JointIndex bone, const Vec3& point, const Vec3& wanted, double weight) {
    const Vec3 arm = point - world_[bone].position;
    const Vec3 moment = weight * arm;
    Body& body = bodies_[bone];
    body.mass += weight;
    body.first_moment += moment;
    body.second_moment.noalias() += moment * arm.transpose();
    body.torque += moment.cross(wanted);
    body.force += weight * wanted;
  }

  // As pull(), but only along a unit direction: the point may slide across it.
  void push(JointIndex bone, const Vec3& point, const Vec3& direction, double distance,
            double weight);

  // Asks a bone to turn by `wanted` in the world, wherever it goes. A weight is in square metres.
  void spin(JointIndex bone, const Vec3& wanted, double weight) {
    bodies_[bone].a.diagonal().array() += weight;
    bodies_[bone].torque += weight * wanted;
  }

  // Asks a joint to turn by `wanted`, in its parent's frame. A weight is in square metres.
  void turn(JointIndex joint, const Vec3& wanted, double weight) {
    bodies_[joint].turn_weight += weight;
    bodies_[joint].turn += weight * wanted;
  }

  // Takes the step, and returns the largest turn of any joint, in radians.
  double step(Pose& pose);

  // Whether the last step ran a joint into its limit, which the other joints have yet to allow for.
  bool met_limit() const { return met_limit_; }
  bool at_limit(JointIndex joint) const { return bodies_[joint].pressed; }
  void forget_limits();

 private:
  // A bone with all that hangs from it, about its own joint and with the world's axes. Its cost,
  // for a turn w and a shift v, is (w'Aw + 2 w'Bv + v'Mv) / 2 - torque'w - force'v.
  struct Body {
    double mass;
    Vec3 first_moment;
    Mat3 second_moment;
    Mat3 a, b, m;
    Vec3 torque, force;
    double turn_weight;
    Vec3 turn;  // Times its weight.
    Mat3 compliance;
    Vec3 spin, shift;
    std::array<std::optional<Vec3>, 2> outward;
    bool pressed = false;
  };
  struct Remainder {
    Mat3 a, b, m;
    Vec3 torque, force;
  };

  void gather(JointIndex joint, const Pose& pose);
  Remainder eliminate(JointIndex joint);
  Vec3 hinge_axis(JointIndex joint) const;
  Vec3 turn_at_limit(JointIndex joint, const Vec3& drive);

  Skeleton skeleton_;
  std::vector<Placement> world_;
  std::vector<Body> bodies_;
  bool met_limit_ = false;
};

}  // namespace sinew
