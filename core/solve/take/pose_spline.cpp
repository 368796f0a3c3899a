#include "core/solve/take/pose_spline.hpp"

#include <algorithm>
#include <cmath>

#include "core/curves/cubic.hpp"
#include "core/smooth/pose_blend.hpp"

namespace sinew::inline core {

PoseSpline PoseSpline::through(std::span<const PoseFrame> frames, FrameRange range,
                               double frames_per_knot, std::size_t joints) {
  PoseSpline spline{range, frames_per_knot};
  const auto last = static_cast<double>(range.end - 1);
  std::vector<Pose> samples(spline.basis_at(range.end - 1).first + 4);
  for (std::size_t k = 0; k < samples.size(); ++k) {
    const double at = std::clamp(spline.frame_of(k), static_cast<double>(range.begin), last);
    const auto before = static_cast<std::size_t>(at);
    samples[k] = blend(frames[before].pose, frames[std::min(before + 1, range.end - 1)].pose,
                       at - static_cast<double>(before));
    samples[k].rotations.resize(joints);
    for (JointIndex j = 0; j < joints && k > 0; ++j) {
      Quat& rotation = samples[k].rotations[j];
      if (rotation.dot(samples[k - 1].rotations[j]) < 0) rotation.coeffs() *= -1;
    }
  }
  // A B-spline cuts the corners of its control points, so they stand out by as much.
  spline.controls = samples;
  for (std::size_t k = 1; k + 1 < samples.size(); ++k) {
    Pose& control = spline.controls[k];
    control.root_position = (8 * samples[k].root_position - samples[k - 1].root_position -
                             samples[k + 1].root_position) /
                            6;
    for (JointIndex j = 0; j < joints; ++j) {
      control.rotations[j].coeffs() = 8 * samples[k].rotations[j].coeffs() -
                                      samples[k - 1].rotations[j].coeffs() -
                                      samples[k + 1].rotations[j].coeffs();
      control.rotations[j].normalize();
    }
  }
  return spline;
}

PoseSpline::Basis PoseSpline::basis_at(std::size_t frame) const {
  const double knots = static_cast<double>(frame - frames.begin) / frames_per_knot;
  const auto first = static_cast<std::size_t>(knots);
  return {first, b_spline_shares(knots - static_cast<double>(first))};
}

void PoseSpline::evaluate(const Basis& basis, Pose& pose) const {
  const std::span<const Pose> four = std::span(controls).subspan(basis.first, 4);
  pose.root_position.setZero();
  for (std::size_t i = 0; i < 4; ++i) pose.root_position += basis.shares[i] * four[i].root_position;
  for (JointIndex j = 0; j < four[0].rotations.size(); ++j) {
    Eigen::Vector4d sum = Eigen::Vector4d::Zero();
    for (std::size_t i = 0; i < 4; ++i) sum += basis.shares[i] * four[i].rotations[j].coeffs();
    pose.rotations[j].coeffs() = sum * (1 / sum.norm());
  }
}

}  // namespace sinew::inline core
