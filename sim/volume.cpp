#include "sim/volume.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "core/body/skeleton_template.hpp"
#include "core/math/random.hpp"
#include "core/math/statistics.hpp"

namespace sinew::sim {
namespace {

constexpr double kMarkerRadiusM = 0.007;
// From the edge of the volume to the cameras.
constexpr double kStandBackM = 2.8;
// The volume is not stretched for this share of points, which may be reflections far away.
constexpr double kStrayShare = 0.0005;

struct Span {
  double low, high;

  double middle() const { return (low + high) / 2; }
  double half() const { return (high - low) / 2; }
};

template <class Measure>
Span span_of(const std::vector<Vec3>& points, Measure measure) {
  std::vector<double> values(points.size());
  std::ranges::transform(points, values.begin(), measure);
  return {quantile(values, kStrayShare), quantile(values, 1 - kStrayShare)};
}

// Upright, so that the image's down is as near to -Y as it can be.
Rigid3 looking_along(const Vec3& position, const Vec3& forward) {
  const Vec3 right = forward.cross(Vec3::UnitY()).normalized();
  Mat3 world_from_camera;
  world_from_camera << right, forward.normalized().cross(right), forward.normalized();
  return Rigid3{Quat(world_from_camera), position}.inverse();
}

Span ideal_span(const std::vector<Vec3>& points, const Rigid3& camera_from_world, int axis) {
  return span_of(points, [&](const Vec3& point) {
    const Vec3 local = camera_from_world * point;
    return local[axis] / std::max(local.z(), 0.1);
  });
}

Camera aimed_camera(const std::vector<Vec3>& points, const Vec3& position, const Vec3& centre,
                    const VolumeOptions& options, Random& random) {
  const Rigid3 rough = looking_along(position, centre - position);
  const Vec3 aim(ideal_span(points, rough, 0).middle(), ideal_span(points, rough, 1).middle(), 1);
  const Rigid3 camera_from_world = looking_along(position, rough.rotation.conjugate() * aim);

  const Vec2 half_size(options.width / 2.0, options.height / 2.0);
  // From about 100 degrees across, to about 40.
  double focal = 2.8 * half_size.x();
  for (int axis = 0; axis < 2; ++axis) {
    const Span span = ideal_span(points, camera_from_world, axis);
    focal = std::min(focal, 0.93 * half_size[axis] / std::max({-span.low, span.high, 0.01}));
  }
  focal = std::max(focal, 0.9 * half_size.x());
  const Lens lens{
      options.width,
      options.height,
      Vec2{focal, focal * random.uniform(0.999, 1.001)},
      half_size.cwiseProduct(Vec2{random.uniform(0.99, 1.01), random.uniform(0.99, 1.01)}),
      {random.uniform(-0.2, -0.14), random.uniform(0.04, 0.07), random.normal(5e-4),
       random.normal(5e-4)}};
  return {"", lens, camera_from_world, ""};
}

// The capsule is a guess, and a marker is known to be outside it: where they disagree, it shrinks.
bool hides(const Capsule& capsule, const Capsule& line_of_sight) {
  const auto [on_capsule, on_line] = nearest_on_axes(capsule, line_of_sight);
  const double passes_at = (on_capsule - on_line).norm();
  if (passes_at >= capsule.radius) return false;
  const Vec3& marker = line_of_sight.from;
  return passes_at < (marker - capsule.nearest_on_axis(marker)).norm() - kMarkerRadiusM;
}

}  // namespace

std::vector<VolumeScene> volume_scenes(const MarkerTake& take, const Motion* motion) {
  std::vector<VolumeScene> scenes(take.frame_count);
  for (std::size_t i = 0; i < scenes.size(); ++i) {
    scenes[i].markers = seen_points(take.frame(i));
    for (std::size_t column = 0; column < take.names.size(); ++column) {
      if (take.at(i, column)) scenes[i].columns.push_back(column);
    }
  }
  if (motion == nullptr) return scenes;
  const std::vector<SegmentCapsule> capsules = capsules_of(motion->skeleton);
  for (std::size_t i = 0; i < scenes.size(); ++i) {
    const PoseFrame& frame = motion->frames.at(i);
    if (!frame.tracked) continue;
    const std::vector<Placement> world = forward_kinematics(motion->skeleton, frame.pose);
    for (const auto& [bone, capsule] : capsules) {
      scenes[i].body.push_back(
          {world[bone] * capsule.from, world[bone] * capsule.to, capsule.radius});
    }
  }
  return scenes;
}

Rig build_volume(const std::vector<VolumeScene>& scenes, const VolumeOptions& options) {
  std::vector<Vec3> points;
  for (const std::size_t i : spaced_indices(scenes.size(), 2000)) {
    points.insert(points.end(), scenes[i].markers.begin(), scenes[i].markers.end());
  }
  if (points.empty()) throw std::invalid_argument("there is no marker to film");
  const auto along = [&](int axis) {
    return span_of(points, [&](const Vec3& point) { return point[axis]; });
  };
  const Span x = along(0);
  const Span y = along(1);
  const Span z = along(2);
  const double stand_back = kStandBackM + 0.3 * std::max(x.half(), z.half());

  Random random(options.seed);
  Rig rig{{}, UpAxis::kPlusY};
  for (std::size_t i = 0; i < options.cameras; ++i) {
    // Uneven, so that no two face each other exactly.
    const double bearing = 2 * kPi * (i + random.uniform(0.35, 0.65)) / options.cameras;
    const double height = i % 2 == 0 ? std::max(y.high + 0.8, y.low + 2.7) : y.low + 1.5;
    const Vec3 position(x.middle() + (x.half() + stand_back) * std::sin(bearing),
                        height + random.uniform(-0.2, 0.2),
                        z.middle() + (z.half() + stand_back) * std::cos(bearing));
    rig.cameras.push_back(
        aimed_camera(points, position, {x.middle(), y.middle(), z.middle()}, options, random));
    rig.cameras.back().name = fmt::format("cam_{:02}", i + 1);
  }
  return rig;
}

std::vector<Spot> visible_spots(const Camera& camera, const VolumeScene& scene) {
  const Vec3 eye = camera.position();
  std::vector<Spot> spots;
  for (std::size_t marker = 0; marker < scene.markers.size(); ++marker) {
    const Capsule line_of_sight{scene.markers[marker], eye};
    const Vec3 direction = (line_of_sight.from - eye).normalized();
    const auto is_in_the_way = [&](const Capsule& capsules) {
      // Most capsules are far from the line, which this shows at a tenth of the cost.
      const double reach_squared =
          2 * ((capsules.to - capsules.from).squaredNorm() + square(capsules.radius));
      return (capsules.from - eye).cross(direction).squaredNorm() < reach_squared &&
             hides(capsules, line_of_sight);
    };
    if (std::ranges::any_of(scene.body, is_in_the_way)) continue;
    if (const auto pixel = camera.project(line_of_sight.from)) {
      const double distance = std::max((line_of_sight.from - eye).norm(), 0.1);
      spots.push_back({*pixel, camera.lens.focal.x() * kMarkerRadiusM / distance, marker});
    }
  }
  return spots;
}

std::vector<Vec3> seen_by_two(const Rig& rig, const VolumeScene& scene) {
  std::vector<int> views(scene.markers.size());
  std::vector<Vec3> seen;
  for (const Camera& camera : rig.cameras) {
    for (const Spot& spot : visible_spots(camera, scene)) {
      if (++views[spot.marker] == 2) seen.push_back(scene.markers[spot.marker]);
    }
  }
  return seen;
}

}  // namespace sinew::sim
