#include "core/fit/standing.hpp"

#include <algorithm>

#include "core/contact/floor.hpp"
#include "core/math/rotation.hpp"
#include "core/math/statistics.hpp"
#include "core/solve/pose_solver.hpp"

namespace sinew::inline core {
namespace {

constexpr double kPostureRate = 50;
constexpr double kStandingSpeed = 0.08;
constexpr double kShortestStandS = 0.1;
// A foot that tilts further stands on its toes, or is not standing. Its roll is known less well.
constexpr double kMostPitch = radians(20);
constexpr double kMostRoll = radians(55);
constexpr double kMostShankLean = radians(50);
// Without a rest, a foot whose pitch changes more slowly than this a second lies flat.
constexpr double kFlatPitchRate = radians(60);
constexpr double kUprightLean = radians(30);
// A head whose markers have known places may look this far up or down on average.
constexpr double kUsualGaze = radians(10);
constexpr double kMostHeadCorrection = radians(15);
// Of its height when standing.
constexpr double kSeatedPelvis = 0.75;
constexpr double kLyingPelvis = 0.35;
constexpr double kLyingLean = radians(60);

using Bones = std::vector<Placement>;

// An actor through a take. A frame in which they were not found has no bones.
struct TrackedBody {
  TrackedBody(const Actor& actor, const MarkerTake& take) {
    const auto step = static_cast<std::size_t>(std::max(1.0, take.rate / kPostureRate));
    rate = take.rate / static_cast<double>(step);
    PoseSolver solver(actor, rate);
    for (std::size_t f = 0; f < take.frame_count; f += step) {
      const PoseFrame& solved = solver.solve(
          {{.index = std::ssize(frames)}, {take.frame(f).begin(), take.frame(f).end()}});
      frames.push_back(solved.tracked ? forward_kinematics(actor.skeleton, solved.pose) : Bones());
      confidence.push_back(solved.confidence);
    }
  }

  double rate;
  std::vector<Bones> frames;
  std::vector<std::vector<float>> confidence;
};

// A foot at a moment when its shank is about upright.
struct FootMoment {
  Placement foot;
  double speed = 0;
  double pitch_rate = 0;
};

struct FootStance {
  std::vector<FootMoment> moments;
  bool is_flat = true;
};

FootStance find_stance(const TrackedBody& body, const Leg& leg) {
  const auto span = static_cast<std::size_t>(std::ceil(0.03 * body.rate));
  const double per_second = body.rate / static_cast<double>(2 * span);
  std::vector<FootMoment> moments;
  for (std::size_t f = span; f + span < body.frames.size(); ++f) {
    const auto is_seen = [&](std::size_t at) { return body.confidence[at][leg.ankle] > 0.45; };
    if (!is_seen(f - span) || !is_seen(f) || !is_seen(f + span) ||
        body.frames[f][leg.knee].rotation(1, 1) < std::cos(kMostShankLean))
      continue;
    const Placement& before = body.frames[f - span][leg.ankle];
    const Placement& after = body.frames[f + span][leg.ankle];
    moments.push_back({body.frames[f][leg.ankle],
                       per_second * std::max((after.position - before.position).norm(),
                                             (after * leg.ball - before * leg.ball).norm()),
                       per_second * std::abs(after.rotation(1, 2) - before.rotation(1, 2))});
  }
  std::vector<FootMoment> resting = moments;
  std::erase_if(resting, [](const FootMoment& moment) {
    return moment.speed > kStandingSpeed ||
           std::abs(moment.foot.rotation(1, 2)) > std::sin(kMostPitch);
  });
  if (static_cast<double>(resting.size()) >= kShortestStandS * body.rate) return {resting};

  // On a treadmill, or in a run: where it is low, and has stopped turning.
  const auto keep_lowest = [&](const auto& measure) {
    std::ranges::stable_sort(moments, {}, measure);
    moments.resize((2 * moments.size() + 4) / 5);
  };
  keep_lowest([](const FootMoment& moment) { return moment.foot.position.y(); });
  keep_lowest(&FootMoment::pitch_rate);
  return {moments, !moments.empty() && moments[moments.size() / 2].pitch_rate < kFlatPitchRate};
}

// The median of `up` in the frames of these bones, as the sines of a roll and a pitch.
Vec2 median_tilt(const std::vector<Mat3>& rotations, const Vec3& up) {
  std::vector<double> roll;
  std::vector<double> pitch;
  for (const Mat3& rotation : rotations) {
    roll.push_back(rotation.col(0).dot(up));
    pitch.push_back(rotation.col(2).dot(up));
  }
  return {median(roll), median(pitch)};
}

// Turns a bone's markers about its joint, so that it tilts by this much less in every pose.
Quat take_out_tilt(Actor& actor, JointIndex bone, const Vec2& tilt) {
  Quat rotation = Quat::FromTwoVectors(Vec3(tilt.x(), std::sqrt(1 - tilt.squaredNorm()), tilt.y()),
                                       Vec3::UnitY());
  for (WornMarker& marker : actor.markers) {
    if (actor.skeleton.is_below(marker.bone, bone)) {
      marker.offset = rotation * marker.offset;
      marker.skin.shift = rotation * marker.skin.shift;
    }
    for (SkinLink& link : marker.skin.links) {
      if (actor.skeleton.is_below(linked_bone(actor.skeleton, marker.bone, link), bone))
        link.lever = rotation * link.lever;
    }
  }
  return rotation;
}

void level_foot(Actor& actor, const Leg& leg, const FootStance& stance, const Vec3& up) {
  std::vector<Mat3> rotations;
  for (const FootMoment& moment : stance.moments) rotations.push_back(moment.foot.rotation);
  Vec2 tilt = median_tilt(rotations, up);
  if (std::abs(tilt.x()) > std::sin(kMostRoll)) return;
  if (!stance.is_flat || std::abs(tilt.y()) > std::sin(kMostPitch)) tilt.y() = 0;
  const Quat rotation = take_out_tilt(actor, leg.ankle, tilt);
  Joint& toes = actor.skeleton.joints[leg.toes];
  if (toes.kind != JointKind::kFixed) toes.offset = rotation * toes.offset;
}

void set_ankle_height(Actor& actor, const std::vector<double>& heights) {
  const std::vector<Leg> legs = legs_of(actor.skeleton);
  // On stairs, or with the origin off the floor, the measured height is no ankle's.
  const double usual = actor.skeleton.rest_position(legs[0].ankle).y();
  const double rise = quantile(heights, 0.4) - usual;
  if (rise < -0.4 * usual || rise > 0.7 * usual) return;
  actor.skeleton.joints[0].offset.y() += rise;
  for (const Leg& leg : legs) {
    Joint& toes = actor.skeleton.joints[leg.toes];
    if (toes.kind == JointKind::kFixed) toes.offset.y() -= rise;
  }
}

// Returns the floor's normal.
Vec3 level_feet(Actor& actor, const TrackedBody& body) {
  std::vector<Leg> legs = legs_of(actor.skeleton);
  std::erase_if(
      legs, [&](const Leg& leg) { return actor.skeleton[leg.ankle].kind == JointKind::kFixed; });
  std::vector<FootStance> stances;
  std::vector<Vec3> rests;
  std::vector<double> heights;
  for (const Leg& leg : legs) {
    const FootStance& stance = stances.emplace_back(find_stance(body, leg));
    for (const FootMoment& moment : stance.moments) {
      if (moment.speed <= kStandingSpeed) rests.push_back(moment.foot.position);
      if (stance.is_flat) heights.push_back(moment.foot.position.y());
    }
  }
  const std::optional<TiltedFloor> floor = find_tilted_floor(rests);
  Vec3 up = floor ? floor->normal : Vec3::UnitY();
  for (std::size_t i = 0; i < legs.size(); ++i) level_foot(actor, legs[i], stances[i], up);
  if (!floor && !heights.empty()) set_ankle_height(actor, heights);
  return up;
}

void level_head(Actor& actor, const std::vector<MarkerPlace>& places, const TrackedBody& body,
                const Vec3& up) {
  const std::optional<JointIndex> head = find_role(actor.skeleton, SegmentRole::kHead);
  if (!head || actor.skeleton[*head].kind == JointKind::kFixed) return;
  const Vec3 rise = actor.skeleton.rest_position(*head) - actor.skeleton[0].offset;
  if (rise.normalized().y() < std::cos(kUprightLean)) return;
  std::vector<Mat3> upright;
  for (const Bones& bones : body.frames) {
    if (!bones.empty() &&
        (bones[*head].position - bones[0].position).normalized().dot(up) > std::cos(kUprightLean))
      upright.push_back(bones[*head].rotation);
  }
  if (4 * upright.size() < body.frames.size()) return;
  Vec2 tilt = median_tilt(upright, up);
  if (tilt.norm() > std::sin(kMostRoll)) return;
  std::size_t placed = 0;
  for (std::size_t m = 0; m < places.size(); ++m)
    placed += places[m] && actor.markers[m].bone == *head ? 1 : 0;
  if (placed >= 3) {
    for (double& part : tilt)
      part = std::copysign(
          std::clamp(std::abs(part) - std::sin(kUsualGaze), 0.0, std::sin(kMostHeadCorrection)),
          part);
  }
  take_out_tilt(actor, *head, tilt);
}

bool is_seated(const Actor& actor, const TrackedBody& body) {
  const auto has_markers = [&](const Leg& leg) {
    return actor.skeleton[leg.hip].kind != JointKind::kFixed;
  };
  if (std::ranges::any_of(legs_of(actor.skeleton), has_markers)) return false;
  double tracked = 0;
  double seated = 0;
  for (const Bones& bones : body.frames) {
    if (bones.empty()) continue;
    const double height = bones[0].position.y() / actor.skeleton[0].offset.y();
    const bool lies = height < kLyingPelvis && bones[0].rotation(1, 1) < std::cos(kLyingLean);
    tracked += 1;
    seated += height < kSeatedPelvis && !lies ? 1 : 0;
  }
  return seated > 0.7 * tracked;
}

}  // namespace

void settle_posture(Actor& actor, const std::vector<MarkerPlace>& places, const MarkerTake& take) {
  const TrackedBody body(actor, take);
  level_head(actor, places, body, level_feet(actor, body));
  actor.seated = is_seated(actor, body);
  free_marked_joints(actor);
}

}  // namespace sinew::inline core
