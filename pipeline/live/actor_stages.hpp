#pragma once

#include "core/contact/foot_planter.hpp"
#include "core/smooth/pose_blend.hpp"
#include "core/smooth/smoothing.hpp"
#include "core/solve/pose_solver.hpp"
#include "core/solve/take/ray_matcher.hpp"

namespace sinew::pipeline {

// One actor's live stages: solve, smooth, plant the feet.
class ActorStages {
 public:
  ActorStages(const Actor& actor, double rate, bool smooth = true)
      : solver_(actor, rate),
        smoother_(actor.skeleton, rate),
        fade_(rate),
        planter_(actor.skeleton, rate),
        smooth_(smooth) {}

  // The result is valid until the next call. It is the rest pose until the actor is found(). A
  // hidden marker is drawn to one of the `rays` that passes near it.
  const PoseFrame& process(const MarkerFrame& markers, std::span<const SightRay> rays = {}) {
    const bool was_shown = solver_.found() && !markers.stamp.cut;
    if (!rays.empty()) on_rays_ = markers;
    matcher_.matches.clear();
    const PoseFrame& solved = rays.empty()
                                  ? solver_.solve(markers)
                                  : solver_.solve(on_rays_, matcher_.match(rays, on_rays_));
    matcher_.remember(solver_.modelled().first(solved.tracked ? solver_.modelled().size() : 0));
    if (!was_shown) fade_.cancel();
    if (was_shown && solved.stamp.cut) fade_.start_from(out_.pose);
    out_ = smooth_ ? smoother_.smooth(solved) : solved;
    fade_.apply(out_);
    planter_.plant(out_);
    return out_;
  }

  bool found() const { return solver_.found(); }
  std::span<const MarkerFault> fault_changes() const { return solver_.fault_changes(); }

 private:
  PoseSolver solver_;
  RayMatcher matcher_;
  MarkerFrame on_rays_;
  LiveSmoother smoother_;
  PoseFade fade_;
  FootPlanter planter_;
  bool smooth_;
  PoseFrame out_;
};

}  // namespace sinew::pipeline
