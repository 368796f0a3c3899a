#include "sim/performer.hpp"

#include <algorithm>
#include <cmath>

#include "core/fingers/hand_model.hpp"
#include "core/ik/two_bone_ik.hpp"
#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "sim/footsteps.hpp"

// The feet follow a plan of steps. The pelvis and the arms follow the feet, as they do in people,
// and the legs are solved last.
namespace sinew::sim {
namespace {

constexpr int kStepsPerLap = 13;
constexpr double kStepS = 0.56;
constexpr double kSwingS = 0.42;

// What differs from one seed to the next.
struct Manner {
  double lap_radius_m;
  double arm_swing;
  double crouch_m;
  double wave_hz;
  double glance_phase;
};

Quat pitched(double angle_degrees) { return about(Vec3::UnitX(), radians(angle_degrees)); }
Quat rotated(double angle_degrees) { return about(Vec3::UnitY(), radians(angle_degrees)); }
Quat rolled(double angle_degrees) { return about(Vec3::UnitZ(), radians(angle_degrees)); }
double side_sign(std::size_t side) { return side == 0 ? 1 : -1; }

// Rises to 1 after `start_s`, and is back at 0 by `end_s`.
double spell(double time_s, double start_s, double end_s, double ramp_s) {
  return ease((time_s - start_s) / ramp_s) * ease((end_s - time_s) / ramp_s);
}

std::array<std::vector<Footstep>, 2> plan_steps(double lap_radius_m, double scale) {
  // The lap turns left. It starts at -Z, so that facing its centre is facing +Z.
  const auto print = [&](std::size_t side, double laps, double extra_rotation,
                         double half_stance_m) {
    const double heading = 2 * kPi * laps - kPi / 2;
    const Vec3 on_lap = about(Vec3::UnitY(), heading) * Vec3(-lap_radius_m, 0, 0);
    const Vec3 aside(side_sign(side) * scale * half_stance_m, 0, 0);
    return Footprint{on_lap + about(Vec3::UnitY(), heading + extra_rotation) * aside,
                     heading + extra_rotation + side_sign(side) * radians(7)};
  };
  std::array<std::vector<Footstep>, 2> steps;
  const auto step = [&](std::size_t side, double lift_s, const Footprint& to, double vigour) {
    const Footprint from = steps[side].empty() ? print(side, 0, 0, 0.11) : steps[side].back().to;
    steps[side].push_back({lift_s, lift_s + kSwingS, from, to, vigour});
  };
  for (int count = 1; count <= kStepsPerLap + 1; ++count) {
    const std::size_t side = count % 2;
    const double laps = std::min(1.0, static_cast<double>(count) / kStepsPerLap);
    const bool stopping = count >= kStepsPerLap;
    step(side, 0.35 + (count - 1) * kStepS, print(side, laps, 0, stopping ? 0.11 : 0.075),
         count == 1 || count > kStepsPerLap ? 0.5 : 1);
  }
  step(0, 8.50, print(0, 1, kPi / 2, 0.15), 0.3);
  step(1, 9.05, print(1, 1, kPi / 2, 0.15), 0.3);
  step(1, 14.75, print(1, 1, 0, 0.11), 0.3);
  step(0, 15.35, print(0, 1, 0, 0.11), 0.3);
  return steps;
}

std::array<std::vector<Footstep>, 2> plan_straight_steps(double step_m, double scale) {
  std::array<std::vector<Footstep>, 2> steps;
  for (int count = 0; count * kStepS < kRoutineSeconds; ++count) {
    const std::size_t side = count % 2;
    const auto print = [&](int number) {
      return Footprint{
          scale * Vec3(side_sign(side) * (step_m > 0 ? 0.075 : 0.14), 0, step_m * number),
          side_sign(side) * radians(7)};
    };
    const double lift_s = step_m > 0 ? count * kStepS : 2 * kRoutineSeconds;
    steps[side].push_back({lift_s, lift_s + kSwingS, print(count - 9), print(count - 7)});
  }
  return steps;
}

// A weighted mean of a looping series, over `reach` frames to either side.
template <class T>
std::vector<T> blur_loop(const std::vector<T>& series, std::size_t reach) {
  const std::size_t count = series.size();
  std::vector<T> blurred(count, series[0] * 0.0);
  for (std::size_t tap = 0; tap <= 2 * reach; ++tap) {
    const double weight = square(std::sin(kPi * (tap + 1) / (2 * reach + 2))) / (reach + 1);
    for (std::size_t i = 0; i < count; ++i) {
      blurred[i] += weight * series[(i + count + tap - reach) % count];
    }
  }
  return blurred;
}

// A smooth looping series that is nowhere above the given one.
std::vector<double> smooth_below(const std::vector<double>& ceiling, std::size_t reach) {
  const std::size_t count = ceiling.size();
  std::vector<double> lowest = ceiling;
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t tap = 0; tap <= 2 * reach; ++tap) {
      lowest[i] = std::min(lowest[i], ceiling[(i + count + tap - reach) % count]);
    }
  }
  return blur_loop(lowest, reach);
}

// What the body does at one instant.
struct Beat {
  double time_s;
  Vec3 between_feet;
  double heading;
  // About 1 with the left foot a full step ahead, and -1 with the right.
  double stride;
  // About 1 with the weight on the left foot, and -1 on the right.
  double support;
  double crouch;
  double wave;
};

using Feet = std::array<FootState, 2>;

// Toes that cannot bend lift the ball off the floor once their tip has come down to it.
FootState kept_above_floor(const Skeleton& skeleton, const Leg& leg, FootState foot) {
  if (skeleton[leg.toes].kind == JointKind::kHinge) return foot;
  const double sunk = -(foot.world_from_ankle * (leg.ball + skeleton.bone(leg.toes))).y();
  if (sunk <= 0) return foot;
  foot.world_from_ankle.translation.y() += sunk;
  foot.contact = {};
  return foot;
}

std::vector<Beat> follow_feet(const std::vector<Feet>& feet, double scale, Act act) {
  const double rate = feet.size() / kRoutineSeconds;
  std::vector<Vec3> between;
  std::vector<Vec3> forward;
  std::vector<double> stride;
  std::vector<double> support;
  for (const auto& [left, right] : feet) {
    between.emplace_back((left.print.position + right.print.position) / 2);
    const double heading = (left.print.heading + right.print.heading) / 2;
    forward.emplace_back(std::sin(heading), 0, std::cos(heading));
    stride.push_back(forward.back().dot(left.print.position - right.print.position) / 0.55 / scale);
    support.push_back((left.contact.any() ? 1 : 0) - (right.contact.any() ? 1 : 0));
  }
  const auto frames = [&](double seconds) { return static_cast<std::size_t>(seconds * rate); };
  between = blur_loop(between, frames(0.5));
  forward = blur_loop(forward, frames(0.5));
  stride = blur_loop(stride, frames(0.25));
  support = blur_loop(support, frames(0.35));
  std::vector<Beat> beats;
  for (std::size_t i = 0; i < feet.size(); ++i) {
    const double time_s = i / rate;
    beats.push_back({time_s, between[i], std::atan2(forward[i].x(), forward[i].z()), stride[i],
                     support[i], spell(time_s, 9.6, 12.2, 1.15), spell(time_s, 11.9, 14.9, 0.75)});
    if (act != Act::kRoutine) beats.back().crouch = beats.back().wave = 0;
    if (act == Act::kStand)
      beats.back().support = 0.6 * std::sin(10 * kPi * time_s / kRoutineSeconds);
  }
  return beats;
}

// All but the pelvis's height, which depends on how far the legs reach.
void pose_trunk(const Skeleton& skeleton, const Beat& beat, const Manner& manner, Pose& pose) {
  const double cycle = 2 * kPi * beat.time_s / kRoutineSeconds;
  const double breath = std::sin(5 * cycle);
  const double glance = 14 * std::sin(3 * cycle + manner.glance_phase) * (1 - beat.wave);
  const double nod = 4 * std::sin(7 * cycle + manner.glance_phase);
  const Quat heading = about(Vec3::UnitY(), beat.heading);
  const Vec3 shift(0.028 * beat.support + 0.025 * beat.wave, 0, 0.035 - 0.16 * beat.crouch);
  pose.root_position = beat.between_feet + heading * (body_scale(skeleton) * shift);
  pose.rotations[0] = heading * rotated(-7 * beat.stride) * rolled(3.5 * beat.support) *
                      pitched(2 + 24 * beat.crouch);
  using enum SegmentRole;
  const auto set = [&](SegmentRole role, const Quat& rotation) {
    pose.rotations[find_role(skeleton, role).value()] = rotation;
  };
  set(kSpine, rotated(5 * beat.stride) * rolled(-3 * beat.support - 2 * beat.wave) *
                  pitched(12 * beat.crouch));
  set(kChest, rotated(7 * beat.stride + 0.2 * glance) * rolled(-beat.support - 3 * beat.wave) *
                  pitched(1 + breath + 8 * beat.crouch));
  set(kNeck, rotated(0.4 * glance - 3 * beat.stride) * pitched(3 - 14 * beat.crouch));
  set(kHead, rotated(0.6 * glance - 2 * beat.stride) * rolled(6 * beat.wave) *
                 pitched(nod - 12 * beat.crouch));
}

// Rotations are written for the left arm, and mirrored for the right, which is the one that waves.
void pose_arm(const Skeleton& skeleton, std::size_t side, const Beat& beat, const Manner& manner,
              Pose& pose) {
  const double ahead = -side_sign(side) * manner.arm_swing * beat.stride;
  const double wave = side == 1 ? beat.wave : 0;
  const double phase = 2 * kPi * manner.wave_hz * beat.time_s;
  using enum SegmentRole;
  const auto set = [&](SegmentRole role, const Quat& hanging, const Quat& waving) {
    const Quat left = hanging.slerp(wave, waving);
    pose.rotations[find_role(skeleton, role, static_cast<int>(side_sign(side))).value()] = {
        left.w(), left.x(), side_sign(side) * left.y(), side_sign(side) * left.z()};
  };
  set(kClavicle, rotated(-3 * ahead - 10 * beat.crouch) * rolled(-4), rolled(12));
  set(kUpperArm, pitched(4 - 20 * ahead - 85 * beat.crouch) * rolled(-73) * pitched(10),
      rotated(-25) * rolled(-14 + 5 * std::sin(phase)) * pitched(-82));
  set(kForearm, rotated(-24 - 11 * ahead - 16 * beat.crouch), rotated(-82 - 22 * std::sin(phase)));
  set(kHand, pitched(12 + 45 * beat.crouch) * rolled(-6) * rotated(-6 * ahead),
      rolled(10) * rotated(-16 * std::sin(phase - 0.9)));
}

// The hand closes for the crouch and opens to wave, and each finger drifts a little by itself.
void pose_fingers(const HandModel& hand, const Beat& beat,
                  const std::array<HandModel::Angles, 3>& drifts, Pose& pose) {
  const double cycle = 2 * kPi * beat.time_s / kRoutineSeconds;
  HandModel::Angles angles = hand.usual_angles();
  angles *= 1 + 1.2 * beat.crouch - 0.9 * beat.wave;
  for (std::size_t i = 0; i < drifts.size(); ++i)
    angles += (1 - beat.wave) * std::sin(static_cast<double>(5 + 4 * i) * cycle) *
              (drifts[i] - hand.usual_angles());
  hand.apply(hand.within_range(angles), pose);
}

// The highest that the pelvis can be with both knees still slightly bent.
double pelvis_ceiling(const Skeleton& skeleton, const std::vector<Leg>& legs, const Feet& feet,
                      const Pose& pose) {
  const auto ceiling = [&](std::size_t side) {
    const Leg& leg = legs[side];
    const double length = 0.997 * (skeleton.bone(leg.hip).norm() + skeleton.bone(leg.knee).norm());
    const Vec3 to_ankle = feet[side].world_from_ankle.translation -
                          world_from_joint(skeleton, pose, leg.hip).translation;
    return pose.root_position.y() + to_ankle.y() +
           std::sqrt(std::max(0.0, square(length) - square(to_ankle.x()) - square(to_ankle.z())));
  };
  return std::min(ceiling(0), ceiling(1));
}

void pose_leg(const Skeleton& skeleton, const Leg& leg, const FootState& foot, double body_heading,
              Pose& pose) {
  const Vec3 knee_toward = about(Vec3::UnitY(), foot.print.heading) * Vec3(0, 0, 2) +
                           about(Vec3::UnitY(), body_heading) * Vec3::UnitZ();
  reach(skeleton, leg.hip, foot.world_from_ankle.translation, knee_toward.normalized(), pose);
  pose.rotations[leg.ankle] = world_from_joint(skeleton, pose, leg.knee).rotation.conjugate() *
                              foot.world_from_ankle.rotation;
  if (skeleton[leg.toes].kind == JointKind::kHinge) {
    pose.rotations[leg.toes] = about(Vec3::UnitX(), foot.toe_bend);
  }
}

}  // namespace

Motion perform(const Skeleton& skeleton, double rate, std::uint64_t seed, Act act) {
  Random random(seed);
  const double scale = body_scale(skeleton);
  const Manner manner{scale * random.uniform(1.1, 1.2), random.uniform(0.85, 1.2),
                      scale * random.uniform(0.3, 0.38), random.uniform(1.7, 2.1),
                      random.uniform(0, 2 * kPi)};
  const std::vector<Leg> legs = legs_of(skeleton);
  const auto steps = act == Act::kRoutine
                         ? plan_steps(manner.lap_radius_m, scale)
                         : plan_straight_steps(act == Act::kWalk ? 0.58 : 0, scale);

  std::vector<Feet> feet(std::max(1L, std::lround(kRoutineSeconds * rate)));
  for (std::size_t i = 0; i < feet.size(); ++i) {
    const double time_s = kRoutineSeconds * i / feet.size();
    for (std::size_t side = 0; side < 2; ++side) {
      feet[i][side] =
          kept_above_floor(skeleton, legs[side], foot_at(legs[side], steps[side], time_s));
    }
  }
  const std::vector<Beat> beats = follow_feet(feet, scale, act);

  const std::vector<HandModel> hands = hands_of({"", skeleton});
  std::vector<std::array<HandModel::Angles, 3>> drifts;
  drifts.reserve(hands.size());
  for (const HandModel& hand : hands)
    drifts.push_back({hand.random_angles(random, 0.6), hand.random_angles(random, 0.6),
                      hand.random_angles(random, 0.6)});
  Motion motion{skeleton, rate, {}};
  std::vector<double> ceiling;
  for (std::size_t i = 0; i < feet.size(); ++i) {
    Pose pose = rest_pose(skeleton);
    pose_trunk(skeleton, beats[i], manner, pose);
    for (std::size_t side = 0; side < 2; ++side) pose_arm(skeleton, side, beats[i], manner, pose);
    for (std::size_t h = 0; h < hands.size(); ++h)
      pose_fingers(hands[h], beats[i], drifts[h], pose);
    ceiling.push_back(pelvis_ceiling(skeleton, legs, feet[i], pose));
    motion.frames.push_back(
        {{static_cast<std::int64_t>(i)}, pose, {feet[i][0].contact, feet[i][1].contact}});
  }
  const std::vector<double> height = smooth_below(ceiling, static_cast<std::size_t>(0.11 * rate));
  for (std::size_t i = 0; i < feet.size(); ++i) {
    Pose& pose = motion.frames[i].pose;
    pose.root_position.y() = height[i] - manner.crouch_m * beats[i].crouch;
    for (std::size_t side = 0; side < 2; ++side) {
      pose_leg(skeleton, legs[side], feet[i][side], beats[i].heading, pose);
    }
  }
  return motion;
}

}  // namespace sinew::sim
