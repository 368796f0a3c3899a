#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/body/skeleton.hpp"
#include "core/math/lanes.hpp"

namespace sinew::inline core {

// One Gauss-Newton step of inverse kinematics, in time linear in the joints and with no allocation.
//
// Points pulled toward targets make a normal matrix that is the joint-space inertia of point
// masses on the tree. So the step is the tree's response to a set of forces, and Featherstone's
// articulated-body recursion finds it without ever forming that matrix. Poses and residuals are in
// double precision and only the step is in single, so the pose that steps converge on is exact.
//
// Joint limits are hard. A joint at its limit is held there only while the step pushes outward.
class TreeSolver {
 public:
  explicit TreeSolver(Skeleton skeleton);

  const Skeleton& skeleton() const { return skeleton_; }

  // Starts a step from this pose.
  void begin(const Pose& pose);

  // The joints at the pose given to begin().
  const std::vector<Placement>& world() const { return world_; }
  const lanes::WidePlacement& placement(JointIndex joint) const { return placements_[joint]; }

  // Asks the point of `bone` that is now at `point` to move by `wanted`. All in the world.
  void add_point(JointIndex bone, const Vec3& point, const Vec3& wanted, double weight) {
    add_pull(bone, lanes::narrow(lanes::widen(point) - placements_[bone].position),
             pull_of(lanes::widen(wanted), weight));
  }

  // The same in two steps. `arm` is from the bone's joint to the point. A pull is a force, with its
  // weight in the fourth lane, and can be shared among bones.
  static lanes::Vector pull_of(const lanes::Wide& wanted, double weight) {
    return lanes::narrow(weight * (wanted + lanes::Wide{0, 0, 0, 1}));
  }
  void add_pull(JointIndex bone, lanes::Vector arm, lanes::Vector pull) {
    Load& load = loads_[bone];
    load.pull += pull;
    load.pull_moment += lanes::outer(pull, arm);
    load.second_moment += lanes::outer(lanes::spread<3>(pull) * arm, arm);
  }

  // As add_point(), but only along a unit direction: the point may slide across it.
  void add_plane(JointIndex bone, const Vec3& point, const Vec3& direction, double distance,
                 double weight);

  // Asks a bone to turn by `wanted` in the world, wherever it goes. A weight is in square metres.
  void add_orientation(JointIndex bone, const Vec3& wanted, double weight) {
    loads_[bone].spin_weight += static_cast<float>(weight);
    loads_[bone].cost.torque += lanes::load(Vec3(weight * wanted));
  }

  // Asks a joint to turn by `wanted`, in its parent's frame. A weight is in square metres.
  void add_rotation(JointIndex joint, const Vec3& wanted, double weight) {
    loads_[joint].rotation_weight += static_cast<float>(weight);
    loads_[joint].gradient += lanes::narrow(weight * lanes::widen(wanted));
  }

  // What was asked of one bone and its joint, for a solver that couples frames. For a rotation w
  // and a shift v of the bone, about its joint and with the world's axes, it costs
  // (w'Aw + 2 w'Bv + v'Mv) / 2 - torque'w - force'v.
  struct BoneLoad {
    Mat3 a, b, m;
    Vec3 torque, force;
    // Of the joint's own rotation, in its parent's frame. The gradient is times the weight.
    double rotation_weight;
    Vec3 gradient;
  };
  // Until step() is called.
  BoneLoad load_on(JointIndex bone) const;

  // Takes the step, and returns the largest turn of any joint, in radians.
  double step(Pose& pose);

  // Whether the last step ran a joint into its limit, which the other joints have yet to allow for.
  bool met_limit() const { return met_limit_; }
  bool at_limit(JointIndex joint) const { return states_[joint].pressed; }
  void forget_limits();

 private:
  // As in BoneLoad.
  struct Cost {
    lanes::Matrix a, b, m;
    lanes::Vector torque{}, force{};
  };
  // What is asked of a bone and its joint. Points are summed as moments, and gather() adds those
  // to the cost, as it does what hangs from the bone.
  struct Load {
    Cost cost;
    lanes::Matrix pull_moment, second_moment;
    lanes::Vector pull{};
    lanes::Vector gradient{};  // Times its weight.
    float spin_weight = 0;
    float rotation_weight = 0;
  };
  // What the way up the tree leaves for the way down.
  struct State {
    lanes::Matrix world_from_joint, compliance;
    lanes::Vector arm{}, axis{}, spin{}, shift{};
    std::array<std::optional<Vec3>, 2> outward;
    bool pressed = false;
  };

  static void add_moments(Load& load);
  void gather(JointIndex joint, const Pose& pose);
  Cost eliminate(JointIndex joint);
  void pass_up(JointIndex joint, const Pose& pose);
  double pass_down(Pose& pose);
  void move_root(Pose& pose);
  lanes::Vector move_joint(JointIndex joint, Quat& rotation);

  Skeleton skeleton_;
  std::vector<Placement> world_;
  std::vector<lanes::WidePlacement> placements_;
  // All but the root, by depth: joints of different limbs can then be worked on at once.
  std::vector<JointIndex> order_;
  std::vector<Load> loads_;
  std::vector<State> states_;
  bool met_limit_ = false;
};

}  // namespace sinew::inline core
