#include "core/solve/take/pose_equations.hpp"

#include "core/math/rotation.hpp"

namespace sinew::inline core {
namespace {

// The loads are summed in single precision. This share of them on the diagonal outweighs that.
constexpr double kLoadRounding = 1e-6;

Vec3 axis_of_unknown(const Joint& joint, Eigen::Index i) {
  return joint.kind == JointKind::kHinge ? joint.limits.axis() : Vec3::Unit(i);
}

}  // namespace

// A row has the root's shift, each ancestor from the parent up, and then its own joint.
PoseEquations::PoseEquations(const Skeleton& skeleton) : first_{3}, loads_(skeleton.size()) {
  const auto end_row = [&](Eigen::Index row, Eigen::Index from) {
    for (Eigen::Index column = from; column <= row; ++column) entries_.push_back({row, column});
    diagonal_.push_back(std::ssize(entries_) - 1);
  };
  for (Eigen::Index row = 0; row < 3; ++row) end_row(row, 0);
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    first_.push_back(first_[j] +
                     std::array{3, 1, 0}.at(static_cast<std::size_t>(skeleton[j].kind)));
    for (Eigen::Index row = first_[j]; row < first_[j + 1]; ++row) {
      for (Eigen::Index column = 0; column < 3; ++column) entries_.push_back({row, column});
      for (JointIndex above = skeleton[j].parent; above != kNoJoint;
           above = skeleton[above].parent) {
        for (Eigen::Index column = first_[above]; column < first_[above + 1]; ++column)
          entries_.push_back({row, column});
      }
      end_row(row, first_[j]);
    }
  }
  gradient.setZero(first_.back());
  curvature.setZero(std::ssize(entries_));
  axes_.resize(first_.back());
}

[[gnu::flatten]] void PoseEquations::take_from(const TreeSolver& solver) {
  const Skeleton& skeleton = solver.skeleton();
  const std::vector<Placement>& world = solver.world();
  for (JointIndex j = 0; j < skeleton.size(); ++j) loads_[j] = solver.load_on(j);
  for (JointIndex j = skeleton.size(); j-- > 0;) {
    const TreeSolver::BoneLoad& own = loads_[j];
    const JointIndex parent = skeleton[j].parent;
    for (Eigen::Index i = 0; i < freedoms(j); ++i) {
      const Vec3 axis = axis_of_unknown(skeleton[j], i);
      const Vec3& in_world = axes_[first_[j] + i] = j == 0 ? axis : world[parent].rotation * axis;
      gradient[first_[j] + i] = in_world.dot(own.torque) + axis.dot(own.gradient);
    }
    if (j == 0) break;
    TreeSolver::BoneLoad& above = loads_[parent];
    const Vec3 arm = world[j].position - world[parent].position;
    above.torque += own.torque + arm.cross(own.force);
    above.force += own.force;
    const Mat3 cross = skew(arm);
    const Mat3 b = own.b + cross * own.m;
    above.a += own.a + cross * own.b.transpose() - b * cross;
    above.b += b;
    above.m += own.m;
  }
  gradient.head<3>() = loads_[0].force;
  add_curvature(solver);
}

void PoseEquations::add_curvature(const TreeSolver& solver) {
  const Skeleton& skeleton = solver.skeleton();
  const std::vector<Placement>& world = solver.world();
  Eigen::Index at = 0;
  for (; at <= diagonal_[2]; ++at)
    curvature[at] = loads_[0].m(entries_[at].row, entries_[at].column);
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    const TreeSolver::BoneLoad& load = loads_[j];
    for (Eigen::Index row = first_[j]; row < first_[j + 1]; ++row) {
      const Vec3 moment = load.a * axes_[row];
      const Vec3 force = load.b.transpose() * axes_[row];
      for (const double part : force) curvature[at++] = part;
      for (JointIndex above = skeleton[j].parent; above != kNoJoint;
           above = skeleton[above].parent) {
        const Vec3 there = moment + (world[j].position - world[above].position).cross(force);
        for (Eigen::Index column = first_[above]; column < first_[above + 1]; ++column)
          curvature[at++] = axes_[column].dot(there);
      }
      for (Eigen::Index column = first_[j]; column <= row; ++column)
        curvature[at++] = axes_[column].dot(moment);
      curvature[at - 1] += load.rotation_weight + kLoadRounding * load.a.trace();
    }
  }
}

void PoseEquations::add_turn(const Skeleton& skeleton, JointIndex joint, const Vec3& wanted,
                             double weight) {
  const Vec3 way = wanted.normalized();
  for (Eigen::Index i = 0; i < freedoms(joint); ++i) {
    const double along = axis_of_unknown(skeleton[joint], i).dot(way);
    gradient[first_[joint] + i] += weight * along * wanted.norm();
    for (Eigen::Index k = 0; k <= i; ++k) {
      curvature[diagonal_[first_[joint] + i] - i + k] +=
          weight * along * axis_of_unknown(skeleton[joint], k).dot(way);
    }
  }
}

}  // namespace sinew::inline core
