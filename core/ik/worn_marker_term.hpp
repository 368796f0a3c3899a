#pragma once

#include <span>
#include <vector>

#include "core/ik/losses.hpp"
#include "core/ik/terms.hpp"

namespace sinew::inline core {

// An actor's markers on skin that moves, toward the places or the rays that they were seen on.
// A step takes each marker's slide as it stands.
struct WornMarkerTerm : MarkerTerm<SoftL1Loss> {
  explicit WornMarkerTerm(std::vector<WornMarker> actors)
      : MarkerTerm(segment_points(actors)), worn(std::move(actors)) {}

  bool is_on_ray(std::size_t m) const { return !rays.empty() && !rays[m].isZero(0); }

  void measure(const TreeSolver& solver, const Pose& pose) {
    for (std::size_t m = 0; m < worn.size(); ++m) {
      modelled[m] = marker_position(solver.skeleton(), worn[m], pose, solver.world());
      residuals[m] = -1;
      if (!seen[m]) continue;
      const Vec3 residual = *seen[m] - modelled[m];
      residuals[m] = is_on_ray(m) ? residual.cross(rays[m]).norm() : residual.norm();
    }
  }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): terms are called by their type.
  double add_to(TreeSolver& solver, const Pose& /*pose*/) const {
    double cost = 0;
    for (std::size_t m = 0; m < worn.size(); ++m) {
      if (!seen[m]) continue;
      add_marker(solver, m);
      cost += weights[m] * loss.cost(square(residuals[m]));
    }
    return cost;
  }

  std::vector<WornMarker> worn;
  // Empty, or for each marker: zero, or the unit direction along which its place is unknown.
  std::span<const Vec3> rays;

 private:
  // Each bone takes its share of the pull at its own point. That gives the exact gradient, and a
  // curvature that is never too small.
  void add_marker(TreeSolver& solver, std::size_t m) const {
    const Vec3 wanted = *seen[m] - modelled[m];
    const double weight = weight_of(m);
    const auto pull = [&](JointIndex bone, const Vec3& point, double share) {
      if (!is_on_ray(m)) {
        solver.add_point(bone, point, wanted, share * weight);
        return;
      }
      const Vec3 across = rays[m].unitOrthogonal();
      for (const Vec3& way : {across, Vec3(rays[m].cross(across))})
        solver.add_plane(bone, point, way, way.dot(wanted), share * weight);
    };
    Vec3 own = modelled[m];
    double own_share = 1;
    for (const SkinLink& link : worn[m].skin.links) {
      if (link.share == 0) continue;
      const JointIndex other = linked_bone(solver.skeleton(), worn[m].bone, link);
      const Vec3 point =
          solver.world()[link.joint].position + solver.world()[other].rotation * link.lever;
      pull(other, point, link.share);
      own -= link.share * point;
      own_share -= link.share;
    }
    pull(worn[m].bone, own * (1 / own_share), own_share);
  }
};

}  // namespace sinew::inline core
