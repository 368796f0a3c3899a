#include "core/cleanup/range_repair.hpp"

#include <algorithm>

#include "core/body/skeleton_template.hpp"
#include "core/contact/foot_planter.hpp"
#include "core/curves/smoothing_spline.hpp"
#include "core/math/rotation.hpp"
#include "core/retarget/rotations.hpp"

namespace sinew::inline core::cleanup {
namespace {

// In cycles of the cutoff: how much is read beside a stretch, and how long smoothing takes to set
// in.
constexpr double kCyclesBeside = 3;
constexpr double kCyclesToSetIn = 0.5;

}  // namespace

void repair_range(std::span<Eigen::Vector4d> values, const FrameRange& frames, RangeRepair kind,
                  double cutoff) {
  const bool has_before = frames.begin > 0;
  const bool has_after = frames.end < values.size();
  if (frames.size() == 0 || (kind != RangeRepair::kSmooth && !has_before && !has_after)) return;
  const std::size_t before = has_before ? frames.begin - 1 : frames.end;
  const std::size_t after = has_after ? frames.end : before;
  const auto share = [&](std::size_t f) {
    return static_cast<double>(f + 1 - frames.begin) / static_cast<double>(frames.size() + 1);
  };
  // With one end only, a fill would run away.
  if (kind == RangeRepair::kCut || (kind == RangeRepair::kFill && before == after)) {
    for (std::size_t f = frames.begin; f < frames.end; ++f)
      values[f] = values[before] + ease(share(f)) * (values[after] - values[before]);
    return;
  }
  cutoff = std::min(cutoff, 0.4);
  const auto beside = static_cast<std::size_t>(std::ceil(kCyclesBeside / cutoff));
  const std::size_t first = frames.begin - std::min(frames.begin, beside);
  const auto window = values.subspan(first, std::min(frames.end + beside, values.size()) - first);
  std::vector weights(window.size(), 1.0);
  if (kind == RangeRepair::kFill) std::fill_n(&weights[frames.begin - first], frames.size(), 0.0);
  SmoothingSpline spline;
  spline.prepare(weights, SmoothingSpline::stiffness_for_cutoff(cutoff));
  spline.fit(window);
  const auto fitted = [&](std::size_t f) { return spline.at(static_cast<double>(f - first)); };
  const double ramp = std::min(kCyclesToSetIn / cutoff, static_cast<double>(frames.size()) / 4);
  for (std::size_t f = frames.begin; f < frames.end; ++f) {
    if (kind == RangeRepair::kFill) {
      values[f] = fitted(f) + (1 - share(f)) * (values[before] - fitted(before)) +
                  share(f) * (values[after] - fitted(after));
      continue;
    }
    const double inside = std::min(has_before ? static_cast<double>(f - before) : ramp,
                                   has_after ? static_cast<double>(after - f) : ramp);
    values[f] += ease(inside / ramp) * (fitted(f) - values[f]);
  }
}

void repair_joints(Motion& motion, std::span<const JointRepair> repairs) {
  std::vector<Eigen::Vector4d> values(motion.frames.size());
  bool moves_feet = false;
  for (auto [kind, joint, frames, cutoff_hz] : repairs) {
    frames = {std::min(frames.begin, values.size()), std::min(frames.end, values.size())};
    for (std::size_t f = 0; f < values.size(); ++f) {
      values[f] = motion.frames[f].pose.rotations[joint].coeffs();
      if (f > 0 && values[f].dot(values[f - 1]) < 0) values[f] *= -1;
    }
    repair_range(values, frames, kind, cutoff_hz / motion.rate);
    for (std::size_t f = frames.begin; f < frames.end; ++f) {
      Quat& rotation = motion.frames[f].pose.rotations[joint] = Quat(values[f]).normalized();
      if (joint > 0) motion.skeleton[joint].limits.clamp(rotation);
    }
    for (const Leg& leg : legs_of(motion.skeleton))
      moves_feet = moves_feet || motion.skeleton.is_below(leg.ankle, joint);
    if (joint > 0) continue;
    for (std::size_t f = 0; f < values.size(); ++f)
      values[f] << motion.frames[f].pose.root_position, 0;
    repair_range(values, frames, kind, cutoff_hz / motion.rate);
    for (std::size_t f = frames.begin; f < frames.end; ++f)
      motion.frames[f].pose.root_position = values[f].head<3>();
  }
  if (moves_feet) plant_feet(motion);
}

}  // namespace sinew::inline core::cleanup
