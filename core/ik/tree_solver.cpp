#include "core/ik/tree_solver.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/math/rotation.hpp"

namespace sinew::inline core {
namespace {

using lanes::Matrix;
using lanes::Vector;

// Every joint is damped by this much, and by this share of what pulls on it, which keeps the step
// finite where nothing pulls and keeps rounding out of freedoms that nothing decides.
constexpr float kLeastWeight = 1e-7F;
constexpr float kRounding = 4e-6F;
// Running further than this into a limit, in radians, is worth another step.
constexpr float kNoticeableOvershoot = 0.01F;

// The compliance that is left when turning about `axis` is forbidden.
Matrix forbid(const Matrix& compliance, Vector axis) {
  const Vector response = compliance * axis;
  return compliance -
         lanes::outer(response / std::max(lanes::dot(axis, response), 1e-12F), response);
}

}  // namespace

TreeSolver::TreeSolver(Skeleton skeleton)
    : skeleton_(std::move(skeleton)),
      world_(skeleton_.size()),
      loads_(skeleton_.size()),
      states_(skeleton_.size()) {}

void TreeSolver::forget_limits() {
  for (State& state : states_) state.pressed = false;
}

void TreeSolver::begin(const Pose& pose) {
  forward_kinematics(skeleton_, pose, world_);
  std::ranges::fill(loads_, Load{});
}

void TreeSolver::add_plane(JointIndex bone, const Vec3& point, const Vec3& direction,
                           double distance, double weight) {
  const Vector along = lanes::load(direction);
  const Vector lever = lanes::cross(lanes::load(Vec3(point - world_[bone].position)), along);
  const auto firmness = static_cast<float>(weight);
  Cost& cost = loads_[bone].cost;
  cost.a += lanes::outer(firmness * lever, lever);
  cost.b += lanes::outer(firmness * lever, along);
  cost.m += lanes::outer(firmness * along, along);
  cost.torque += static_cast<float>(weight * distance) * lever;
  cost.force += static_cast<float>(weight * distance) * along;
}

TreeSolver::BoneLoad TreeSolver::load_on(JointIndex bone) const {
  const auto stored = [](const Matrix& m) {
    return (Mat3() << lanes::store(m.x), lanes::store(m.y), lanes::store(m.z)).finished();
  };
  const Load& load = loads_[bone];
  return {stored(load.cost.a + lanes::diagonal(load.spin_weight)),
          stored(load.cost.b) + skew(lanes::store(load.first_moment)),
          stored(load.cost.m + lanes::diagonal(load.mass)),
          lanes::store(load.cost.torque),
          lanes::store(load.cost.force),
          load.rotation_weight,
          lanes::store(load.gradient)};
}

// Adds the bone's own points to what its children left, and brings its joint into the world's axes.
inline void TreeSolver::gather(JointIndex joint, const Pose& pose) {
  Load& load = loads_[joint];
  load.cost.a += lanes::diagonal(load.spin_weight);
  load.cost.b += lanes::cross(load.first_moment, lanes::diagonal(1));
  load.cost.m += lanes::diagonal(load.mass);
  load.rotation_weight += kLeastWeight + kRounding * (std::abs(lanes::trace(load.cost.a)) +
                                                      0.01F * std::abs(lanes::trace(load.cost.m)));
  if (joint == 0) return;
  const JointIndex parent = skeleton_[joint].parent;
  State& state = states_[joint];
  load.gradient = states_[parent].world_from_joint * load.gradient;
  state.arm = lanes::load(Vec3(world_[joint].position - world_[parent].position));
  if (!state.pressed) return;
  state.outward = skeleton_[joint].limits.outward_axes(pose.rotations[joint]);
  state.pressed = state.outward[0] || state.outward[1];
  for (auto& axis : state.outward) {
    if (axis) axis = Vec3(world_[parent].rotation * *axis);
  }
}

// What the parent feels of this bone, once the joint gives way as best it can.
inline TreeSolver::Cost TreeSolver::eliminate(JointIndex joint) {
  const Load& load = loads_[joint];
  const auto& [a, b, m, torque, force] = load.cost;
  State& state = states_[joint];
  const JointKind kind = skeleton_[joint].kind;
  const float weight = load.rotation_weight;
  const Vector drive = torque + load.gradient;
  if (kind == JointKind::kFixed) return load.cost;
  const Matrix bt = lanes::transposed(b);
  if (kind == JointKind::kHinge) {
    const Vector axis = state.axis =
        state.world_from_joint * lanes::load(skeleton_[joint].limits.axis());
    const Vector a_axis = a * axis;
    const Vector b_axis = bt * axis;
    const float give = 1 / (lanes::dot(axis, a_axis) + weight);
    const float angle = give * lanes::dot(axis, drive);
    state.compliance = lanes::outer(give * axis, axis);
    if (state.pressed) return load.cost;
    return {a - lanes::outer(give * a_axis, a_axis), b - lanes::outer(give * a_axis, b_axis),
            m - lanes::outer(give * b_axis, b_axis), torque - angle * a_axis,
            force - angle * b_axis};
  }
  Matrix compliance = state.compliance = lanes::inverse_of_symmetric(a + lanes::diagonal(weight));
  for (const auto& axis : state.outward) {
    if (state.pressed && axis) compliance = forbid(compliance, lanes::load(*axis));
  }
  const Matrix kb = compliance * b;
  const Vector step_angle = compliance * drive;
  if (state.pressed)
    return {a - a * (compliance * a), b - a * kb, m - bt * kb, torque - a * step_angle,
            force - bt * step_angle};
  // With K the inverse of A + weight I, the factor I - A K is simply weight K.
  return {lanes::diagonal(weight) - (weight * weight) * compliance, weight * kb, m - bt * kb,
          weight * step_angle - load.gradient, force - bt * step_angle};
}

inline void TreeSolver::move_root(Pose& pose) {
  const Load& load = loads_[0];
  const Cost whole = eliminate(0);
  State& root = states_[0];
  const float damping = 10 * kLeastWeight + kRounding * std::abs(lanes::trace(load.cost.m));
  root.shift = lanes::inverse_of_symmetric(whole.m + lanes::diagonal(damping)) * whole.force;
  root.spin = root.compliance * (load.cost.torque + load.gradient - load.cost.b * root.shift);
  pose.root_position += lanes::store(root.shift);
  pose.rotations[0] = (small_rotation(lanes::store(root.spin)) * pose.rotations[0]).normalized();
}

// Turns a joint as is best for it, given how its parent moves. Returns the rotation, in the world.
inline Vector TreeSolver::move_joint(JointIndex joint, Quat& rotation) {
  const Joint& description = skeleton_[joint];
  const Load& load = loads_[joint];
  State& state = states_[joint];
  const Matrix& world_from_parent = states_[description.parent].world_from_joint;
  const Vector drive =
      load.cost.torque + load.gradient - load.cost.a * state.spin - load.cost.b * state.shift;
  const bool was_pressed = std::exchange(state.pressed, false);
  Vector step_angle = state.compliance * drive;
  Vec3 half;
  if (description.kind == JointKind::kHinge) {
    half = description.limits.axis() * (lanes::dot(state.axis, step_angle) / 2);
  } else {
    for (const auto& outward : state.outward) {
      if (!was_pressed || !outward || lanes::dot(lanes::load(*outward), step_angle) <= 0) continue;
      state.compliance = forbid(state.compliance, lanes::load(*outward));
      step_angle = state.compliance * drive;
      state.pressed = true;
    }
    half = lanes::store(lanes::transposed(world_from_parent) * (0.5F * step_angle));
  }
  Quat stepped;
  stepped.w() = rotation.w() - half.dot(rotation.vec());
  stepped.vec() = rotation.vec() + rotation.w() * half + half.cross(rotation.vec());
  stepped.coeffs() *= 1 / stepped.norm();
  if (description.limits.clamp(stepped)) {
    // The joints below follow the rotation that was made, not the one that was wanted.
    const Vector made =
        world_from_parent * lanes::load(small_rotation_vector(stepped * rotation.conjugate()));
    met_limit_ |= !was_pressed && lanes::dot(made - step_angle, made - step_angle) >
                                      kNoticeableOvershoot * kNoticeableOvershoot;
    state.pressed = true;
    step_angle = made;
  }
  rotation = stepped;
  return step_angle;
}

[[gnu::flatten]] double TreeSolver::step(Pose& pose) {
  for (JointIndex j = 0; j < skeleton_.size(); ++j)
    states_[j].world_from_joint = lanes::load(world_[j].rotation);
  for (JointIndex j = skeleton_.size() - 1; j > 0; --j) {
    gather(j, pose);
    const Cost left = eliminate(j);
    const Vector arm = states_[j].arm;
    const Matrix b = left.b + lanes::cross(arm, left.m);
    Cost& parent = loads_[skeleton_[j].parent].cost;
    parent.a += left.a + lanes::cross(arm, lanes::transposed(left.b)) +
                lanes::transposed(lanes::cross(arm, lanes::transposed(b)));
    parent.b += b;
    parent.m += left.m;
    parent.torque += left.torque + lanes::cross(arm, left.force);
    parent.force += left.force;
  }
  gather(0, pose);
  move_root(pose);

  float largest = lanes::dot(states_[0].spin, states_[0].spin);
  met_limit_ = false;
  for (JointIndex j = 1; j < skeleton_.size(); ++j) {
    const State& parent = states_[skeleton_[j].parent];
    State& state = states_[j];
    state.spin = parent.spin;
    state.shift = parent.shift + lanes::cross(parent.spin, state.arm);
    if (skeleton_[j].kind == JointKind::kFixed) continue;
    const Vector step_angle = move_joint(j, pose.rotations[j]);
    state.spin += step_angle;
    largest = std::max(largest, lanes::dot(step_angle, step_angle));
  }
  return std::sqrt(largest);
}

}  // namespace sinew::inline core
