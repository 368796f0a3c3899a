#include "pipeline/rehearsal.hpp"

#include <algorithm>
#include <cmath>

#include "core/fit/fit_actor.hpp"
#include "formats/marker_sets.hpp"
#include "formats/template_file.hpp"
#include "sim/performer.hpp"
#include "sim/renderer.hpp"

namespace sinew {
namespace {

constexpr double kCalibrationNoiseM = 0.0005;
// A point farther than this from a marker is not that marker.
constexpr double kSameMarkerM = 0.01;

double one_if(bool condition) { return condition ? 1 : 0; }

}  // namespace

FrameSources Rehearsal::cameras() const {
  FrameSources sources;
  for (const Camera& camera : rig.cameras) {
    sources.push_back(virtual_camera(camera, scenes, motion.rate, sources.size()));
  }
  return sources;
}

Rehearsal rehearse(double rate, std::uint64_t seed) {
  Rehearsal rehearsal;
  rehearsal.performer = make_actor(built_in_marker_set("CMU"), {.seed = seed, .scale = 1.03});
  const Actor& performer = rehearsal.performer;
  rehearsal.motion = perform(performer.skeleton, rate, seed);
  rehearsal.scenes =
      stage_scenes(record_markers(performer, rehearsal.motion, 0, seed), &rehearsal.motion);
  rehearsal.rig = build_stage(rehearsal.scenes, {.seed = seed});

  const MarkerTake calibration = record_markers(
      performer, perform(performer.skeleton, rate, seed + 1), kCalibrationNoiseM, seed + 1);
  rehearsal.fitted = fit_actor(human_skeleton(), calibration, built_in_marker_sets()).actor;
  rehearsal.fitted.name = performer.name;
  return rehearsal;
}

Scorecard::Scorecard(const Rehearsal& rehearsal, double delay_s)
    : rehearsal_(&rehearsal), delay_frames_(delay_s * rehearsal.motion.rate) {
  std::vector<std::string> names;
  names.reserve(rehearsal.performer.markers.size());
  for (const WornMarker& marker : rehearsal.performer.markers) names.push_back(marker.name);
  true_marker_ = match_markers(rehearsal.fitted.markers, names);
}

void Scorecard::add(std::int64_t index, std::span<const Sample> markers,
                    std::span<const Vec3> strays, const std::optional<Pose>& pose) {
  const std::vector<Vec3>& truth = rehearsal_->scenes[index % rehearsal_->scenes.size()].markers;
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
    const double miss = (*markers[i] - truth[true_marker_[i].value()]).norm();
    means_.wrong_label_share.add(one_if(miss > kSameMarkerM));
  }
  means_.tracked_share.add(one_if(pose.has_value()));
  if (pose) add_joints(std::max(0.0, index - delay_frames_), *pose);
}

void Scorecard::add_joints(double frame, const Pose& pose) {
  const Motion& motion = rehearsal_->motion;
  const auto true_joints = [&](std::size_t index) {
    return forward_kinematics(motion.skeleton, motion.frames[index % motion.frames.size()].pose);
  };
  const auto whole = static_cast<std::size_t>(frame);
  const std::vector<Placement> before = true_joints(whole);
  const std::vector<Placement> later = true_joints(whole + 1);
  const std::vector<Placement> solved = forward_kinematics(rehearsal_->fitted.skeleton, pose);
  for (JointIndex joint = 0; joint < solved.size(); ++joint) {
    const Vec3 step = later[joint].position - before[joint].position;
    const Vec3 truth = before[joint].position + (frame - whole) * step;
    means_.joint_error_m.add((solved[joint].position - truth).norm());
  }
}

}  // namespace sinew
