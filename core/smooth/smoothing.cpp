#include "core/smooth/smoothing.hpp"

#include <algorithm>
#include <cmath>

#include "core/body/skeleton_template.hpp"

namespace sinew::inline core {
namespace {

// Movement at this frequency is halved. Bodies have little above it but impacts.
constexpr double kCutoffHz = 16;
constexpr double kLiveCutoffHz = 14;
// At low rates the cutoff stays below this many cycles per frame.
constexpr double kHighestCutoff = 0.21;
constexpr double kWindowSeconds = 0.09;
// A held pose still counts a little, so that the spline does not swing wide across a long gap.
constexpr double kLeastConfidence = 1e-3;
// Frames this near a footfall count this many times, which keeps its corner.
constexpr double kFootfallSeconds = 0.02;
constexpr double kFootfallWeight = 4;

double stiffness_at(double cutoff_hz, double rate) {
  return SmoothingSpline::stiffness_for_cutoff(std::min(cutoff_hz / rate, kHighestCutoff));
}

double confidence_of(const PoseFrame& frame, JointIndex joint) {
  return frame.confidence.empty() ? 1 : std::max<double>(frame.confidence[joint], kLeastConfidence);
}

Quat within_limits(const Joint& joint, const SmoothingSpline::Value& blend) {
  Quat rotation(blend.normalized());
  joint.limits.clamp(rotation);
  return rotation;
}

void stress_footfalls(std::span<const PoseFrame> frames, double rate, std::size_t foot,
                      std::vector<double>& weights) {
  const auto reach = static_cast<std::size_t>(std::lround(kFootfallSeconds * rate));
  for (std::size_t f = 1; f < weights.size(); ++f) {
    if (frames[f - 1].feet[foot].any() || !frames[f].feet[foot].any()) continue;
    for (std::size_t near = f - std::min(f, reach); near < std::min(f + reach + 1, weights.size());
         ++near) {
      weights[near] *= kFootfallWeight;
    }
  }
}

void smooth_run(const Skeleton& skeleton, double rate, std::span<PoseFrame> frames) {
  const std::vector<Leg> legs = legs_of(skeleton);
  SmoothingSpline spline;
  std::vector<double> weights(frames.size());
  std::vector<SmoothingSpline::Value> samples(frames.size());
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    if (skeleton[j].kind == JointKind::kFixed) continue;
    for (std::size_t f = 0; f < frames.size(); ++f) {
      weights[f] = confidence_of(frames[f], j);
      samples[f] = frames[f].pose.rotations[j].coeffs();
      if (f > 0 && samples[f].dot(samples[f - 1]) < 0) samples[f] *= -1;
    }
    for (std::size_t foot = 0; foot < legs.size(); ++foot) {
      if (skeleton.is_below(j, legs[foot].hip)) stress_footfalls(frames, rate, foot, weights);
    }
    spline.prepare(weights, stiffness_at(kCutoffHz, rate));
    spline.fit(samples);
    for (std::size_t f = 0; f < frames.size(); ++f) {
      frames[f].pose.rotations[j] = within_limits(skeleton[j], spline.at(static_cast<double>(f)));
    }
    if (j > 0) continue;
    for (std::size_t f = 0; f < frames.size(); ++f) samples[f] << frames[f].pose.root_position, 0;
    spline.fit(samples);
    for (std::size_t f = 0; f < frames.size(); ++f) {
      frames[f].pose.root_position = spline.at(static_cast<double>(f)).head<3>();
    }
  }
}

}  // namespace

void smooth_motion(Motion& motion) {
  for (const FrameRange& run : runs_between_cuts(motion))
    smooth_run(motion.skeleton, motion.rate,
               std::span(motion.frames).subspan(run.begin, run.size()));
}

LiveSmoother::LiveSmoother(Skeleton skeleton, double rate)
    : skeleton_(std::move(skeleton)),
      stiffness_(stiffness_at(kLiveCutoffHz, rate)),
      window_(static_cast<std::size_t>(std::max(5.0, std::ceil(kWindowSeconds * rate)))),
      weights_(window_.size(), 1) {
  position_ = static_cast<double>(window_.size() - 1) - kDelaySeconds * rate;
  spline_.prepare(weights_, stiffness_);
  spline_.shares_at(position_, even_shares_);
  shares_ = even_shares_;
}

void LiveSmoother::remember(const PoseFrame& frame) {
  const auto size = static_cast<std::int64_t>(window_.size());
  const std::int64_t elapsed = frame.stamp.index - window_.back().stamp.index;
  if (!started_ || frame.stamp.cut || elapsed < 1 || elapsed > size - 3) {
    std::ranges::fill(window_, frame);
    started_ = true;
    return;
  }
  for (std::int64_t i = 1; i <= elapsed; ++i) {
    std::ranges::rotate(window_, window_.begin() + 1);
    window_.back() = frame;
    if (i < elapsed) window_.back().confidence.assign(skeleton_.size(), -1);
  }
}

const std::vector<double>& LiveSmoother::shares_for(JointIndex joint) {
  for (std::size_t i = 0; i < window_.size(); ++i) {
    const bool missing = !window_[i].confidence.empty() && window_[i].confidence[joint] < 0;
    // Live, a doubtful frame still counts for much: the alternative is to extrapolate.
    weights_[i] = missing ? 0 : std::max(0.25, confidence_of(window_[i], joint));
  }
  if (std::ranges::min(weights_) == 1) return even_shares_;
  spline_.prepare(weights_, stiffness_);
  spline_.shares_at(position_, shares_);
  return shares_;
}

const PoseFrame& LiveSmoother::smooth(const PoseFrame& frame) {
  remember(frame);
  out_ = frame;
  for (JointIndex j = 0; j < skeleton_.size(); ++j) {
    if (skeleton_[j].kind == JointKind::kFixed) continue;
    const std::vector<double>& shares = shares_for(j);
    SmoothingSpline::Value blend = SmoothingSpline::Value::Zero();
    if (j == 0) out_.pose.root_position.setZero();
    for (std::size_t i = 0; i < window_.size(); ++i) {
      const Pose& pose = window_[i].pose;
      blend += shares[i] * std::copysign(1.0, pose.rotations[j].dot(frame.pose.rotations[j])) *
               pose.rotations[j].coeffs();
      if (j == 0) out_.pose.root_position += shares[i] * pose.root_position;
    }
    out_.pose.rotations[j] = within_limits(skeleton_[j], blend);
  }
  return out_;
}

}  // namespace sinew::inline core
