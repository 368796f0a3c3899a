#include "core/ik/tree_solver.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ranges>
#include <utility>

#include "core/math/rotation.hpp"
#include "core/math/vectorised.hpp"

namespace sinew::inline core {
namespace {

using lanes::Matrix;
using lanes::Vector;
using lanes::Wide;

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

// The axes of a frame that is turned by `rotation` within `parent`.
lanes::WideMatrix turned_axes(const lanes::WideMatrix& parent, const Quat& rotation) {
  const auto [x, y, z, w] = std::array{rotation.x(), rotation.y(), rotation.z(), rotation.w()};
  // Each is twice the parent's image of the quaternion's vector crossed with an axis.
  const Wide across_x = 2 * (z * parent.y - y * parent.z);
  const Wide across_y = 2 * (x * parent.z - z * parent.x);
  const Wide across_z = 2 * (y * parent.x - x * parent.y);
  return {parent.x + w * across_x + z * across_y - y * across_z,
          parent.y + w * across_y + x * across_z - z * across_x,
          parent.z + w * across_z + y * across_x - x * across_y};
}

// Turns by twice `half`, to second order.
Quat turned_by_half(const Quat& rotation, const Wide& half) {
  Wide q;
  std::memcpy(&q, rotation.coeffs().data(), sizeof q);
  // The length that it will have is known beforehand. Near 1, a series is quicker than a root.
  const double excess = lanes::sum(q * q) * (1 + lanes::sum(half * half)) - 1;
  const double scale = std::abs(excess) < 1e-3
                           ? (1 - 0.5 * excess) + square(excess) * ((0.375 - 0.3125 * excess) +
                                                                    0.2734375 * square(excess))
                           : 1 / std::sqrt(1 + excess);
  q = scale * ((q + half[0] * (Wide{1, -1, 1, -1} * __builtin_shufflevector(q, q, 3, 2, 1, 0))) +
               (half[1] * (Wide{1, 1, -1, -1} * __builtin_shufflevector(q, q, 2, 3, 0, 1)) +
                half[2] * (Wide{-1, 1, 1, -1} * __builtin_shufflevector(q, q, 1, 0, 3, 2))));
  Quat turned;
  std::memcpy(turned.coeffs().data(), &q, sizeof q);
  return turned;
}

}  // namespace

TreeSolver::TreeSolver(Skeleton skeleton)
    : skeleton_(std::move(skeleton)),
      world_(skeleton_.size()),
      placements_(skeleton_.size()),
      loads_(skeleton_.size()),
      states_(skeleton_.size()) {
  std::vector<int> depths(skeleton_.size());
  for (JointIndex j = 1; j < skeleton_.size(); ++j) {
    depths[j] = depths[skeleton_[j].parent] + 1;
    order_.push_back(j);
  }
  std::ranges::stable_sort(order_, {}, [&](JointIndex j) { return depths[j]; });
}

void TreeSolver::forget_limits() {
  for (State& state : states_) state.pressed = false;
}

void TreeSolver::begin(const Pose& pose) {
  vectorised([&] {
    const lanes::WidePlacement origin{{Wide{1, 0, 0, 0}, Wide{0, 1, 0, 0}, Wide{0, 0, 1, 0}}};
    auto shift = pose.shifts.begin();
    for (JointIndex j = 0; j < skeleton_.size(); ++j) {
      const lanes::WidePlacement& parent = j == 0 ? origin : placements_[skeleton_[j].parent];
      Wide arm = parent.rotation * (j == 0 ? pose.root_position : skeleton_[j].offset);
      if (shift != pose.shifts.end() && shift->joint == j) arm += parent.rotation * (shift++)->by;
      const auto [x, y, z] = turned_axes(parent.rotation, pose.rotations[j]);
      const Wide position = parent.position + arm;
      placements_[j] = {{x, y, z}, position};
      lanes::store(&world_[j].rotation(0, 0), x);
      lanes::store(&world_[j].rotation(0, 1), y);
      lanes::store(&world_[j].rotation(0, 2), z);
      lanes::store(world_[j].position.data(), position);
      states_[j].world_from_joint = {lanes::narrow(x), lanes::narrow(y), lanes::narrow(z)};
      states_[j].arm = lanes::narrow(arm);
    }
  });
  std::memset(static_cast<void*>(loads_.data()), 0, loads_.size() * sizeof(Load));
}

inline void TreeSolver::add_moments(Load& load) {
  const auto& [x, y, z] = load.pull_moment;
  load.cost.a +=
      lanes::diagonal(load.spin_weight + lanes::trace(load.second_moment)) - load.second_moment;
  load.cost.b +=
      Matrix{Vector{0, z[3], -y[3], 0}, Vector{-z[3], 0, x[3], 0}, Vector{y[3], -x[3], 0, 0}};
  load.cost.m += lanes::diagonal(load.pull[3]);
  load.cost.torque += Vector{y[2], z[0], x[1], 0} - Vector{z[1], x[2], y[0], 0};
  load.cost.force += load.pull * Vector{1, 1, 1, 0};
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
  Load load = loads_[bone];
  add_moments(load);
  return {stored(load.cost.a),           stored(load.cost.b),
          stored(load.cost.m),           lanes::store(load.cost.torque),
          lanes::store(load.cost.force), load.rotation_weight,
          lanes::store(load.gradient)};
}

// Adds the bone's own points to what its children left, and brings its joint into the world's axes.
inline void TreeSolver::gather(JointIndex joint, const Pose& pose) {
  Load& load = loads_[joint];
  add_moments(load);
  load.rotation_weight += kLeastWeight + kRounding * (std::abs(lanes::trace(load.cost.a)) +
                                                      0.01F * std::abs(lanes::trace(load.cost.m)));
  if (joint == 0) return;
  const JointIndex parent = skeleton_[joint].parent;
  State& state = states_[joint];
  load.gradient = states_[parent].world_from_joint * load.gradient;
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
  pose.rotations[0] = turned_by_half(pose.rotations[0], lanes::widen(0.5F * root.spin));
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
  Wide half;
  if (description.kind == JointKind::kHinge) {
    half = lanes::widen(description.limits.axis()) * (lanes::dot(state.axis, step_angle) / 2.0);
  } else {
    for (const auto& outward : state.outward) {
      if (!was_pressed || !outward || lanes::dot(lanes::load(*outward), step_angle) <= 0) continue;
      state.compliance = forbid(state.compliance, lanes::load(*outward));
      step_angle = state.compliance * drive;
      state.pressed = true;
    }
    half = lanes::widen(lanes::transposed(world_from_parent) * (0.5F * step_angle));
  }
  Quat stepped = turned_by_half(rotation, half);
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

inline void TreeSolver::pass_up(JointIndex joint, const Pose& pose) {
  gather(joint, pose);
  const Cost left = eliminate(joint);
  const Vector arm = states_[joint].arm;
  const Matrix b = left.b + lanes::cross(arm, left.m);
  Cost& parent = loads_[skeleton_[joint].parent].cost;
  parent.a += left.a + lanes::cross(arm, lanes::transposed(left.b)) +
              lanes::transposed(lanes::cross(arm, lanes::transposed(b)));
  parent.b += b;
  parent.m += left.m;
  parent.torque += left.torque + lanes::cross(arm, left.force);
  parent.force += left.force;
}

inline double TreeSolver::pass_down(Pose& pose) {
  move_root(pose);
  float largest = lanes::dot(states_[0].spin, states_[0].spin);
  met_limit_ = false;
  for (const JointIndex j : order_) {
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

double TreeSolver::step(Pose& pose) {
  return vectorised([&] {
    for (const JointIndex j : std::views::reverse(order_)) pass_up(j, pose);
    gather(0, pose);
    return pass_down(pose);
  });
}

}  // namespace sinew::inline core
