#include "core/ik/worn_marker_term.hpp"

#include "core/math/vectorised.hpp"

namespace sinew::inline core {

WornMarkerTerm::WornMarkerTerm(const Actor& actor) : MarkerTerm(segment_points(actor.markers)) {
  for (const WornMarker& marker : actor.markers) {
    Binding binding{lanes::widen(marker.offset + marker.skin.shift)};
    for (const SkinLink& link : marker.skin.links) {
      if (!link.slide.isZero(0)) slides_.push_back({lanes::widen(link.slide, 2), link.joint});
      if (link.share <= 0) continue;
      shares_.push_back({.lever = lanes::widen(link.lever),
                         .joint = link.joint,
                         .bone = linked_bone(actor.skeleton, marker.bone, link),
                         .share = link.share});
      binding.own_share -= link.share;
    }
    binding.slides_end = slides_.size();
    binding.shares_end = shares_.size();
    bindings_.push_back(binding);
  }
}

void WornMarkerTerm::measure(const TreeSolver& solver, const Pose& pose) {
  vectorised([&] {
    std::size_t slide = 0;
    std::size_t share = 0;
    for (std::size_t m = 0; m < bindings_.size(); ++m) {
      Binding& binding = bindings_[m];
      lanes::Wide local = binding.offset;
      for (; slide < binding.slides_end; ++slide) {
        const Quat& rotation = pose.rotations[slides_[slide].joint];
        local += std::copysign(1.0, rotation.w()) * (slides_[slide].by_vector * rotation.coeffs());
      }
      const lanes::WidePlacement& own = solver.placement(markers[m].bone);
      lanes::Wide own_arm = own.rotation * local;
      lanes::Wide place = own.position + own_arm;
      for (; share < binding.shares_end; ++share) {
        Share& other = shares_[share];
        const lanes::Wide& joint = solver.placement(other.joint).position;
        const lanes::WidePlacement& bone = solver.placement(other.bone);
        const lanes::Wide lever = bone.rotation * other.lever;
        other.arm = lanes::narrow(joint - bone.position + lever);
        place += other.share * lever;
        own_arm -= other.share * (joint - own.position);
      }
      binding.arm = lanes::narrow(own_arm) / static_cast<float>(binding.own_share);
      lanes::store(modelled[m].data(), place);
      binding.wanted = seen[m] ? lanes::widen(*seen[m]) - place : lanes::Wide{};
    }
    // In a loop of their own, the roots need not wait for each other.
    for (std::size_t m = 0; m < bindings_.size(); ++m) {
      const lanes::Wide& wanted = bindings_[m].wanted;
      residuals[m] = seen[m] ? std::sqrt(lanes::sum(wanted * wanted)) : -1;
    }
  });
  for (std::size_t m = 0; !rays.empty() && m < bindings_.size(); ++m) {
    if (seen[m] && is_on_ray(m)) residuals[m] = (*seen[m] - modelled[m]).cross(rays[m]).norm();
  }
}

// Each bone takes its share of the pull at its own point. That gives the exact gradient, and a
// curvature that is never too small.
void WornMarkerTerm::add_pulls(TreeSolver& solver) const {
  vectorised([&] {
    std::size_t first = 0;
    for (std::size_t m = 0; m < bindings_.size(); first = bindings_[m++].shares_end) {
      if (!seen[m]) continue;
      const Binding& binding = bindings_[m];
      const std::span shares = std::span(shares_).subspan(first, binding.shares_end - first);
      if (is_on_ray(m)) {
        add_ray(solver, m, shares);
        continue;
      }
      const lanes::Vector pull = TreeSolver::pull_of(binding.wanted, weight_of(m));
      solver.add_pull(markers[m].bone, binding.arm, static_cast<float>(binding.own_share) * pull);
      for (const Share& other : shares)
        solver.add_pull(other.bone, other.arm, static_cast<float>(other.share) * pull);
    }
  });
}

[[gnu::noinline]] void WornMarkerTerm::add_ray(TreeSolver& solver, std::size_t m,
                                               std::span<const Share> shares) const {
  const Vec3 across = rays[m].unitOrthogonal();
  const auto pull = [&](JointIndex bone, lanes::Vector arm, double share) {
    for (const Vec3& way : {across, Vec3(rays[m].cross(across))})
      solver.add_plane(bone, solver.world()[bone].position + lanes::store(arm), way,
                       way.dot(*seen[m] - modelled[m]), share * weight_of(m));
  };
  pull(markers[m].bone, bindings_[m].arm, bindings_[m].own_share);
  for (const Share& other : shares) pull(other.bone, other.arm, other.share);
}

}  // namespace sinew::inline core
