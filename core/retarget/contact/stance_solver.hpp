#pragma once

#include <vector>

#include "core/ik/tree_solver.hpp"
#include "core/retarget/shape/physique.hpp"

namespace sinew::inline core {

// One demand of a contact: a point of the body is to be at `goal`, or that far from a point of a
// body. Weights count against the pelvis's wish to stay at its height, which has 1.
struct ContactTerm {
  // A part of the target, and the point in its frame.
  JointIndex joint = 0;
  Vec3 point = Vec3::Zero();
  Vec3 goal = Vec3::Zero();
  // The weights along a unit direction, and across it.
  Vec3 normal = Vec3::UnitY();
  double along = 0;
  double across = 0;
  // It then lets the point go further along the normal.
  bool only_pushes = false;

  // The other body's part, which may be null, and the point in its frame.
  const Placement* base = nullptr;
  Vec3 base_point = Vec3::Zero();
  // The share of the way that is left to the other. If it is this body's, this is its joint.
  double base_share = 0;
  JointIndex base_joint = kNoJoint;
  // A further shift of the goal, which may change between steps.
  const Vec3* shift = nullptr;
};

// Changes a stance as little as its contacts allow, by inverse kinematics on the whole body. The
// change carries over from frame to frame and flows as through oil, so that nothing pops.
class StanceSolver {
 public:
  StanceSolver(const Physique& body, double rate);

  // Starts a frame whose stance, with nothing adapted, is this.
  void begin(const Stance& wanted, bool cut);
  void drop_terms();

  void add(const ContactTerm& term);
  // Holds a part at its wanted rotation in the world more firmly, by a weight in square metres.
  void stiffen(JointIndex joint, double weight) { nodes_[node_of_[joint]].extra_weight += weight; }
  // Takes a Gauss-Newton step, and returns the largest turn of any joint.
  double step();

  // As it stands: a part of the trunk, the neck or a limb; and all of those.
  const Placement& placed(JointIndex joint) const { return tree_.world()[node_of_[joint]]; }
  void write(Stance& stance) const;

 private:
  // A joint of the solver's tree. A knee or an elbow is two: a hinge, and then what is left of it.
  struct Node {
    // kNoJoint for a hinge.
    JointIndex joint = kNoJoint;
    // Toward its wanted rotation in the world, and on its parent.
    double world_weight = 0;
    double local_weight = 0;
    double extra_weight = 0;
    Quat wanted_in_world = Quat::Identity();
    // A leg must keep up with its foot.
    bool is_leg = false;
    // Its change has moved as far as one frame allows.
    bool is_spent = false;
  };

  Skeleton build_tree(const Physique& body);
  void split_hinge(JointIndex hinge);
  void add_posture();
  void add_term(const ContactTerm& term);
  void limit_speed();

  std::vector<Node> nodes_;
  std::vector<JointIndex> node_of_;
  TreeSolver tree_;
  double size_;
  // Against the posture's weights, that of where the last frame's change would have it.
  double viscosity_;
  // In radians: how far a joint may go from there in one frame.
  double longest_turn_;
  bool flows_ = false;
  double hinge_damping_ = 0;
  Pose wanted_, carried_, pose_;
  std::vector<ContactTerm> terms_;
};

}  // namespace sinew::inline core
