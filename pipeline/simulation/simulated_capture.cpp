#include "pipeline/simulation/simulated_capture.hpp"

#include <algorithm>
#include <cmath>

#include "core/fit/fit_actor.hpp"
#include "formats/marker_sets.hpp"
#include "formats/template_file.hpp"
#include "sim/cameras/renderer.hpp"
#include "sim/performer.hpp"

namespace sinew::pipeline {
namespace {

constexpr double kCalibrationNoiseM = 0.0005;
// A point farther than this from a marker is not that marker.
constexpr double kSameMarkerM = 0.01;

double one_if(bool condition) { return condition ? 1 : 0; }

}  // namespace

vision::FrameSources SimulatedCapture::cameras() const {
  vision::FrameSources sources;
  for (const Camera& camera : rig.cameras) {
    sources.push_back(sim::virtual_camera(camera, scenes, motion.rate, sources.size()));
  }
  return sources;
}

SimulatedCapture rehearse(double rate, std::uint64_t seed) {
  SimulatedCapture capture;
  capture.performer =
      sim::make_actor(formats::built_in_marker_set("CMU"), {.seed = seed, .scale = 1.03});
  const Actor& performer = capture.performer;
  capture.motion = sim::perform(performer.skeleton, rate, seed);
  capture.scenes =
      sim::volume_scenes(sim::record_markers(performer, capture.motion, 0, seed), &capture.motion);
  capture.rig = sim::build_volume(capture.scenes, {.seed = seed});

  const MarkerTake calibration = sim::record_markers(
      performer, sim::perform(performer.skeleton, rate, seed + 1), kCalibrationNoiseM, seed + 1);
  capture.fitted =
      fit_actor(formats::human_skeleton(), calibration, formats::built_in_marker_sets()).actor;
  capture.fitted.name = performer.name;
  return capture;
}

TruthScore::TruthScore(const SimulatedCapture& capture, double delay_s)
    : capture_(&capture), delay_frames_(delay_s * capture.motion.rate) {
  std::vector<std::string> names;
  names.reserve(capture.performer.markers.size());
  for (const WornMarker& marker : capture.performer.markers) names.push_back(marker.name);
  true_marker_ = match_markers(capture.fitted.markers, names);
}

void TruthScore::add(std::int64_t index, std::span<const Sample> markers,
                     std::span<const Vec3> strays, const std::optional<Pose>& pose) {
  const std::vector<Vec3>& truth = capture_->scenes[index % capture_->scenes.size()].markers;
  std::vector<Vec3> points = seen_points(markers);
  points.insert(points.end(), strays.begin(), strays.end());
  std::vector<bool> found(truth.size());
  for (const Vec3& point : points) {
    const auto distance = [&](const Vec3& marker) { return (marker - point).norm(); };
    const auto nearest = std::ranges::min_element(truth, {}, distance);
    const bool is_ghost = distance(*nearest) > kSameMarkerM || found[nearest - truth.begin()];
    means_.ghost_share.add(one_if(is_ghost));
    if (is_ghost) continue;
    found[nearest - truth.begin()] = true;
    means_.point_error_m.add(distance(*nearest));
  }
  for (const bool is_found : found) means_.found_share.add(one_if(is_found));
  for (std::size_t i = 0; i < markers.size(); ++i) {
    if (!markers[i]) continue;
    const double residual = (*markers[i] - truth[true_marker_[i].value()]).norm();
    means_.wrong_label_share.add(one_if(residual > kSameMarkerM));
  }
  means_.tracked_share.add(one_if(pose.has_value()));
  if (pose) add_joints(std::max(0.0, index - delay_frames_), *pose);
}

void TruthScore::add_joints(double frame, const Pose& pose) {
  const Motion& motion = capture_->motion;
  const auto true_joints = [&](std::size_t index) {
    return forward_kinematics(motion.skeleton, motion.frames[index % motion.frames.size()].pose);
  };
  const auto whole = static_cast<std::size_t>(frame);
  const std::vector<Placement> before = true_joints(whole);
  const std::vector<Placement> later = true_joints(whole + 1);
  const std::vector<Placement> solved = forward_kinematics(capture_->fitted.skeleton, pose);
  for (JointIndex joint = 0; joint < solved.size(); ++joint) {
    const Vec3 step = later[joint].position - before[joint].position;
    const Vec3 truth = before[joint].position + (frame - whole) * step;
    means_.joint_error_m.add((solved[joint].position - truth).norm());
  }
}

}  // namespace sinew::pipeline
