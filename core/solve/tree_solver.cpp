#include "core/solve/tree_solver.hpp"

#include <algorithm>
#include <cmath>

#include "core/math/rotation.hpp"

namespace sinew {
namespace {

// Keeps the step finite where nothing pulls at all.
constexpr double kLeastWeight = 1e-9;
// Running further than this into a limit, in radians, is worth another step.
constexpr double kNoticeableOvershoot = 0.01;

// skew(v) * m
Mat3 cross_columns(const Vec3& v, const Mat3& m) {
  Mat3 result;
  for (int c = 0; c < 3; ++c) result.col(c) = v.cross(m.col(c));
  return result;
}

Mat3 inverse_of_symmetric(const Mat3& s, double added_to_diagonal) {
  const double xx = s(0, 0) + added_to_diagonal;
  const double yy = s(1, 1) + added_to_diagonal;
  const double zz = s(2, 2) + added_to_diagonal;
  const double xy = s(1, 0);
  const double xz = s(2, 0);
  const double yz = s(2, 1);
  const double cxx = yy * zz - yz * yz;
  const double cxy = xz * yz - xy * zz;
  const double cxz = xy * yz - xz * yy;
  const double cyz = xy * xz - xx * yz;
  Mat3 adjugate;
  adjugate << cxx, cxy, cxz, cxy, xx * zz - xz * xz, cyz, cxz, cyz, xx * yy - xy * xy;
  return adjugate * (1 / (xx * cxx + xy * cxy + xz * cxz));
}

// The compliance that is left when turning about `axis` is forbidden.
Mat3 forbid(const Mat3& compliance, const Vec3& axis) {
  const Vec3 response = compliance * axis;
  return compliance - response * response.transpose() / std::max(axis.dot(response), 1e-12);
}

}  // namespace

TreeSolver::TreeSolver(Skeleton skeleton)
    : skeleton_(std::move(skeleton)), world_(skeleton_.size()), bodies_(skeleton_.size()) {}

void TreeSolver::forget_limits() {
  for (Body& body : bodies_) body.pressed = false;
}

void TreeSolver::begin(const Pose& pose) {
  forward_kinematics(skeleton_, pose, world_);
  for (Body& body : bodies_) {
    body.mass = 0;
    body.turn_weight = kLeastWeight;
    body.first_moment = body.torque = body.force = body.turn = Vec3::Zero();
    body.second_moment = body.a = body.b = body.m = Mat3::Zero();
  }
}

void TreeSolver::push(JointIndex bone, const Vec3& point, const Vec3& direction, double distance,
                      double weight) {
  const Vec3 lever = (point - world_[bone].position).cross(direction);
  Body& body = bodies_[bone];
  body.a += weight * lever * lever.transpose();
  body.b += weight * lever * direction.transpose();
  body.m += weight * direction * direction.transpose();
  body.torque += weight * distance * lever;
  body.force += weight * distance * direction;
}

Vec3 TreeSolver::hinge_axis(JointIndex joint) const {
  return world_[joint].rotation * skeleton_[joint].limits.axis();
}

// Adds the bone's own points to what its children left, and brings its joint into the world's axes.
void TreeSolver::gather(JointIndex joint, const Pose& pose) {
  Body& body = bodies_[joint];
  body.a -= body.second_moment;
  body.a.diagonal().array() += body.second_moment.trace();
  body.b += skew(body.first_moment);
  body.m.diagonal().array() += body.mass;
  if (joint == 0) return;
  const Mat3& world_from_parent = world_[skeleton_[joint].parent].rotation;
  body.turn = world_from_parent * body.turn;
  if (!body.pressed) return;
  body.outward = skeleton_[joint].limits.outward_axes(pose.rotations[joint]);
  body.pressed = body.outward[0] || body.outward[1];
  for (auto& axis : body.outward) {
    if (axis) axis = Vec3(world_from_parent * *axis);
  }
}

// What the parent feels of this body, once the joint gives way as best it can.
TreeSolver::Remainder TreeSolver::eliminate(JointIndex joint) {
  Body& body = bodies_[joint];
  const JointKind kind = skeleton_[joint].kind;
  const double weight = body.turn_weight;
  const Vec3 drive = body.torque + body.turn;
  if (kind == JointKind::kFixed || (kind == JointKind::kHinge && body.pressed)) {
    return {body.a, body.b, body.m, body.torque, body.force};
  }
  if (kind == JointKind::kHinge) {
    const Vec3 axis = hinge_axis(joint);
    const Vec3 a_axis = body.a * axis;
    const Vec3 b_axis = body.b.transpose() * axis;
    const double give = 1 / (axis.dot(a_axis) + weight);
    const double angle = give * axis.dot(drive);
    return {body.a - (give * a_axis) * a_axis.transpose(),
            body.b - (give * a_axis) * b_axis.transpose(),
            body.m - (give * b_axis) * b_axis.transpose(), body.torque - angle * a_axis,
            body.force - angle * b_axis};
  }
  body.compliance = inverse_of_symmetric(body.a, weight);
  if (!body.pressed) {
    // With K the inverse of A + weight I, the factor I - A K is simply weight K.
    const Mat3 kb = body.compliance * body.b;
    const Vec3 turn = body.compliance * drive;
    return {weight * (Mat3::Identity() - weight * body.compliance), weight * kb,
            body.m - body.b.transpose() * kb, weight * turn - body.turn,
            body.force - body.b.transpose() * turn};
  }
  Mat3 compliance = body.compliance;
  for (const auto& axis : body.outward) {
    if (axis) compliance = forbid(compliance, *axis);
  }
  const Mat3 kb = compliance * body.b;
  const Vec3 turn = compliance * drive;
  return {body.a - body.a * compliance * body.a, body.b - body.a * kb,
          body.m - body.b.transpose() * kb, body.torque - body.a * turn,
          body.force - body.b.transpose() * turn};
}

Vec3 TreeSolver::turn_at_limit(JointIndex joint, const Vec3& drive) {
  Body& body = bodies_[joint];
  Mat3 compliance = body.compliance;
  body.pressed = false;
  for (const auto& axis : body.outward) {
    if (!axis || axis->dot(compliance * drive) <= 0) continue;
    compliance = forbid(compliance, *axis);
    body.pressed = true;
  }
  return compliance * drive;
}

double TreeSolver::step(Pose& pose) {
  for (JointIndex j = skeleton_.size() - 1; j > 0; --j) {
    gather(j, pose);
    const Remainder left = eliminate(j);
    const Vec3 arm = world_[j].position - world_[skeleton_[j].parent].position;
    const Mat3 b = left.b + cross_columns(arm, left.m);
    Body& parent = bodies_[skeleton_[j].parent];
    parent.a += left.a + cross_columns(arm, left.b.transpose()) +
                cross_columns(arm, b.transpose()).transpose();
    parent.b += b;
    parent.m += left.m;
    parent.torque += left.torque + arm.cross(left.force);
    parent.force += left.force;
  }

  gather(0, pose);
  const Remainder whole = eliminate(0);
  Body& root = bodies_[0];
  root.shift = inverse_of_symmetric(whole.m, 1e3 * kLeastWeight) * whole.force;
  root.spin = root.compliance * (root.torque + root.turn - root.b * root.shift);
  pose.root_position += root.shift;
  pose.rotations[0] = (small_rotation(root.spin) * pose.rotations[0]).normalized();

  double largest = root.spin.squaredNorm();
  met_limit_ = false;
  for (JointIndex j = 1; j < skeleton_.size(); ++j) {
    const Joint& joint = skeleton_[j];
    const Placement& above = world_[joint.parent];
    const Body& parent = bodies_[joint.parent];
    Body& body = bodies_[j];
    body.spin = parent.spin;
    body.shift = parent.shift + parent.spin.cross(world_[j].position - above.position);
    if (joint.kind == JointKind::kFixed) continue;

    const Vec3 drive = body.torque + body.turn - body.a * body.spin - body.b * body.shift;
    Vec3 turn;
    if (joint.kind == JointKind::kHinge) {
      const Vec3 axis = hinge_axis(j);
      turn = axis * (axis.dot(drive) / (axis.dot(body.a * axis) + body.turn_weight));
    } else {
      turn = body.pressed ? turn_at_limit(j, drive) : Vec3(body.compliance * drive);
    }
    const Vec3 half = above.rotation.transpose() * turn / 2;
    Quat rotation = (Quat(1, half.x(), half.y(), half.z()) * pose.rotations[j]).normalized();
    const bool was_pressed = body.pressed;
    if (joint.kind == JointKind::kHinge) {
      // Rounding must not tilt a hinge off its axis.
      rotation.vec() = joint.limits.axis() * joint.limits.axis().dot(rotation.vec());
      body.pressed = false;
    }
    if (joint.limits.clamp(rotation)) {
      // The joints below follow the turn that was made, not the one that was wanted.
      const Vec3 made = above.rotation * small_turn(rotation * pose.rotations[j].conjugate());
      met_limit_ |= !was_pressed && (made - turn).norm() > kNoticeableOvershoot;
      body.pressed = true;
      turn = made;
    }
    pose.rotations[j] = rotation;
    body.spin += turn;
    largest = std::max(largest, turn.squaredNorm());
  }
  return std::sqrt(largest);
}

}  // namespace sinew
