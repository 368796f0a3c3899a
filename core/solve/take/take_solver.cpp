#include "core/solve/take/take_solver.hpp"

#include <algorithm>
#include <cmath>

#include "core/smooth/pose_blend.hpp"
#include "core/solve/take/spline_fit.hpp"

namespace sinew::inline core {
namespace {

// A shorter run is left as its frames were solved.
constexpr std::size_t kFewestSplineFrames = 6;

}  // namespace

TakeSolver::TakeSolver(const Actor& actor, const TakeEvidence& evidence, Motion& motion,
                       const TakeSolverOptions& options)
    : body_(body_of(actor)), evidence_(evidence), motion_(motion), options_(options) {
  for (PoseFrame& frame : motion.frames) frame.confidence.resize(motion.skeleton.size(), 1);
  const auto margin = static_cast<std::size_t>(std::ceil(options.margin_s * motion.rate));
  for (const FrameRange& run : runs_between_cuts(motion)) {
    if (run.size() < kFewestSplineFrames) continue;
    const auto count = static_cast<std::size_t>(
        std::ceil(static_cast<double>(run.size()) / (options.window_s * motion.rate)));
    for (std::size_t i = 0; i < count; ++i) {
      const FrameRange own{run.begin + run.size() * i / count,
                           run.begin + run.size() * (i + 1) / count};
      const FrameRange seen{own.begin - std::min(margin, own.begin - run.begin),
                            std::min(own.end + margin, run.end)};
      windows_.push_back({own, {seen}});
    }
  }
}

void TakeSolver::solve_window(std::size_t index) {
  PoseSpline& spline = windows_[index].spline;
  spline = PoseSpline::through(motion_.frames, spline.frames,
                               std::max(1.0, motion_.rate / options_.knots_per_second),
                               body_.skeleton.size());
  fit_spline(body_, evidence_, motion_, options_, spline);
}

void TakeSolver::finish() {
  Pose before;
  for (Window& window : windows_) {
    const PoseSpline spline = std::move(window.spline);
    const std::size_t lead = (window.own.begin - spline.frames.begin) / 2;
    const std::size_t first = window.own.begin - lead;
    const std::size_t end = window.own.end + (spline.frames.end - window.own.end) / 2;
    for (std::size_t f = first; f < end; ++f) {
      Pose& pose = motion_.frames[f].pose;
      const bool is_shared = f < first + 2 * lead;
      if (is_shared) before = pose;
      spline.evaluate(spline.basis_at(f), pose);
      if (is_shared) {
        pose = blend(before, std::move(pose),
                     ease(static_cast<double>(f - first) / static_cast<double>(2 * lead)));
      }
      for (JointIndex j = 1; j < body_.skeleton.size(); ++j) {
        const Joint& joint = body_.skeleton[j];
        if (joint.kind == JointKind::kFixed) {
          pose.rotations[j] = joint.held;
        } else {
          joint.limits.clamp(pose.rotations[j]);
        }
      }
    }
  }
}

}  // namespace sinew::inline core
