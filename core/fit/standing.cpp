#include "core/fit/standing.hpp"

#include <algorithm>

#include "core/body/skeleton_template.hpp"
#include "core/ik/marker_ik.hpp"
#include "core/math/statistics.hpp"
#include "core/solve/pose_solver.hpp"

namespace sinew::inline core {
namespace {

constexpr double kStandingSpeed = 0.08;
// A foot that tilts further stands on its toes, or is not standing.
constexpr double kMostTilt = radians(20);

// The share of frames whose lowest point lies where a floor at the origin would put it.
double share_of_feet_on_floor(const MarkerTake& samples, UpAxis up) {
  double frames = 0;
  for (std::size_t f = 0; f < samples.frame_count; ++f) {
    double lowest = 1e9;
    for (const Vec3& point : seen_points(samples.frame(f)))
      lowest = std::min(lowest, point.dot(direction(up)));
    frames += lowest > -0.06 && lowest < 0.15 ? 1 : 0;
  }
  return frames / std::max(1.0, static_cast<double>(samples.frame_count));
}

// `upright` is the mean direction from feet to head. The floor counts for more, as people also lie.
UpAxis likeliest_up(const MarkerTake& samples, const Vec3& upright) {
  return std::ranges::max(kUpAxes, {}, [&](UpAxis up) {
    const double usual = up == UpAxis::kPlusY || up == UpAxis::kPlusZ ? 0.2 : 0;
    return upright.dot(direction(up)) + share_of_feet_on_floor(samples, up) + usual;
  });
}

std::vector<std::size_t> frames_at_rest(const Actor& actor, const MarkerTake& take,
                                        const Leg& leg) {
  const auto span = static_cast<std::size_t>(std::ceil(0.04 * take.rate));
  const double reach = kStandingSpeed * 2 * static_cast<double>(span) / take.rate;
  std::vector<std::size_t> frames;
  for (std::size_t f = span; f + span < take.frame_count; ++f) {
    std::size_t still = 0;
    bool moves = false;
    for (std::size_t m = 0; m < actor.markers.size() && !moves; ++m) {
      if (actor.markers[m].bone != leg.ankle && actor.markers[m].bone != leg.toes) continue;
      const Sample& before = take.at(f - span, m);
      const Sample& after = take.at(f + span, m);
      if (!before || !after) continue;
      moves = (*after - *before).norm() > reach;
      ++still;
    }
    if (!moves && still >= 2 && count_seen(take.frame(f)) >= PoseSolver::kFewestMarkers)
      frames.push_back(f);
  }
  return frames;
}

void level_foot(Actor& actor, const Leg& leg, const Quat& rotation) {
  Joint& toes = actor.skeleton.joints[leg.toes];
  for (WornMarker& marker : actor.markers) {
    if (marker.bone == leg.ankle || marker.bone == leg.toes)
      marker.offset = rotation * marker.offset;
  }
  if (toes.kind != JointKind::kFixed) toes.offset = rotation * toes.offset;
}

}  // namespace

UpAxis find_up_axis(const ActorFit& fit, const MarkerTake& samples) {
  const Skeleton& skeleton = fit.actor.skeleton;
  const auto legs = legs_of(skeleton);
  const JointIndex top = find_role(skeleton, SegmentRole::kNeck).value_or(0);
  Vec3 upright = Vec3::Zero();
  for (const Pose& pose : fit.poses) {
    const std::vector<Placement> world = forward_kinematics(skeleton, pose);
    Vec3 rise = Vec3::Zero();
    for (const Leg& leg : legs) rise += world[top].position - world[leg.ankle].position;
    upright += rise.normalized() / static_cast<double>(fit.poses.size());
  }
  return likeliest_up(samples, upright);
}

UpAxis find_up_axis(const MarkerTake& points) {
  const MarkerTake samples = select_frames(points, spaced_indices(points.frame_count, 100));
  // People are taller than wide, and mostly above the origin.
  Vec3 upright = Vec3::Zero();
  for (std::size_t f = 0; f < samples.frame_count; ++f) {
    Eigen::AlignedBox3d box;
    for (const Vec3& point : seen_points(samples.frame(f))) box.extend(point);
    if (!box.isEmpty()) upright += box.sizes().cwiseAbs2().cwiseProduct(box.center().cwiseSign());
  }
  return likeliest_up(samples, upright.normalized());
}

void level_feet(Actor& actor, const MarkerTake& take) {
  const auto legs = legs_of(actor.skeleton);
  if (legs.empty()) return;
  MarkerIk ik(actor);
  std::vector<double> ankle_heights;
  for (const Leg& leg : legs) {
    const std::vector<std::size_t> frames = frames_at_rest(actor, take, leg);
    std::vector<double> roll;
    std::vector<double> pitch;
    for (const std::size_t i : spaced_indices(frames.size(), 15)) {
      Pose pose;
      ik.solve_cold(take.frame(frames[i]), pose);
      const Placement& foot = ik.world()[leg.ankle];
      const Vec3 up = foot.rotation.row(1);
      if (up.y() < std::cos(kMostTilt)) continue;
      roll.push_back(up.x());
      pitch.push_back(up.z());
      ankle_heights.push_back(foot.position.y());
    }
    if (roll.empty()) continue;
    const Vec3 up(median(roll), std::sqrt(1 - square(median(roll)) - square(median(pitch))),
                  median(pitch));
    level_foot(actor, leg, Quat::FromTwoVectors(up, Vec3::UnitY()));
  }

  // On stairs, or with the origin off the floor, the measured height is no ankle's.
  const double usual = actor.skeleton.rest_position(legs[0].ankle).y();
  const double rise = quantile(ankle_heights, 0.4) - usual;
  if (rise < -0.4 * usual || rise > 0.7 * usual) return;
  actor.skeleton.joints[0].offset.y() += rise;
  for (const Leg& leg : legs) {
    Joint& toes = actor.skeleton.joints[leg.toes];
    if (toes.kind == JointKind::kFixed) toes.offset.y() -= rise;
  }
}

}  // namespace sinew::inline core
