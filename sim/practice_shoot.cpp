#include "sim/practice_shoot.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/animate/poses.hpp"
#include "core/ik/two_bone_ik.hpp"
#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "formats/marker_sets.hpp"
#include "sim/performer.hpp"
#include "sim/point_cloud.hpp"

namespace sinew::sim {
namespace {

constexpr double kShootHz = 60;
constexpr double kShootNoiseM = 0.0003;

Motion acted(const Actor& actor, Act act, double from_s, double seconds, std::uint64_t seed) {
  Motion motion = perform(actor.skeleton, kShootHz, seed, act);
  const auto frames = [](double time_s) { return static_cast<std::size_t>(time_s * kShootHz); };
  keep_frames(motion.frames, {frames(from_s), frames(from_s + seconds)});
  return motion;
}

// The fist closes round `handle`, with the thumb toward `thumbward`. `side` is 1 for the left.
void grasp(const Skeleton& skeleton, int side, const Vec3& handle, const Vec3& thumbward,
           double share, Pose& pose) {
  const JointIndex upper = find_role(skeleton, SegmentRole::kUpperArm, side).value();
  const JointIndex hand = find_role(skeleton, SegmentRole::kHand, side).value();
  const Rigid3 shoulder = world_from_joint(skeleton, pose, upper);
  const Rigid3 hanging = world_from_joint(skeleton, pose, hand);
  const Vec3 out = handle - shoulder.translation;
  const Vec3 across = side * (out - out.dot(thumbward) * thumbward).normalized();
  Mat3 axes;
  axes << across, thumbward.cross(across), thumbward;
  const Vec3 wrist = handle - axes * Vec3(0.08 * side, -0.03, 0);
  const Quat chest = world_from_joint(skeleton, pose, skeleton[upper].parent).rotation;
  const Quat was = pose.rotations[upper];
  reach(skeleton, upper, hanging.translation + share * (wrist - hanging.translation),
        chest * Vec3(0.4 * side, -share, share - 1.2).normalized(), pose);
  pose.rotations[upper] = was.slerp(ease(4 * share), pose.rotations[upper]);
  const Quat forearm = world_from_joint(skeleton, pose, skeleton[hand].parent).rotation;
  pose.rotations[hand] = pose.rotations[hand].slerp(share, forearm.conjugate() * Quat(axes));
}

// Back over the right shoulder, down across the body, and to the guard again. Gives the bat's path.
std::vector<Rigid3> swing(Motion& motion) {
  const Skeleton& skeleton = motion.skeleton;
  std::vector<Rigid3> path;
  for (std::size_t f = 0; f < motion.frames.size(); ++f) {
    const double time_s = static_cast<double>(f) / kShootHz;
    const double back =
        ease((time_s - 0.8) / 1.0) - 2 * ease((time_s - 2.0) / 0.5) + ease((time_s - 2.9) / 1.0);
    Pose& pose = motion.frames[f].pose;
    for (const SegmentRole role : {SegmentRole::kSpine, SegmentRole::kChest}) {
      Quat& rotation = pose.rotations[find_role(skeleton, role).value()];
      rotation *=
          about(Vec3::UnitY(), radians(-15 * back)) * about(Vec3::UnitX(), radians(3 - 5 * back));
    }
    const JointIndex neck = find_role(skeleton, SegmentRole::kNeck).value();
    const Quat arms = world_from_joint(skeleton, pose, skeleton[neck].parent).rotation *
                      about(Vec3::UnitX(), radians(25 - 35 * back));
    const Rigid3& bat = path.emplace_back(arms * about(Vec3::UnitX(), radians(-8 - 10 * back)),
                                          world_from_joint(skeleton, pose, neck).translation +
                                              arms * (body_scale(skeleton) * Vec3(0, -0.08, 0.45)));
    for (const int side : {1, -1})
      grasp(skeleton, side, bat * Vec3(0, -0.055 * side, 0), bat.rotation * Vec3::UnitY(), 1, pose);
  }
  return path;
}

// The two stand `apart_m` from each other, so each reaches half as far.
void shake_hands(Motion& motion, double apart_m, double heading) {
  const Rigid3 place{about(Vec3::UnitY(), heading),
                     about(Vec3::UnitY(), heading) * Vec3(0, 0, -apart_m / 2)};
  for (std::size_t f = 0; f < motion.frames.size(); ++f) {
    const double time_s = static_cast<double>(f) / kShootHz;
    const double shaking = ease((time_s - 1.9) / 0.3) * ease((3.4 - time_s) / 0.3);
    const Vec3 hands(0, 1.08 + 0.04 * shaking * std::sin(4 * kPi * time_s), apart_m / 2);
    grasp(motion.skeleton, -1, hands, Vec3(0, 1, 0.3).normalized(),
          ease((time_s - 0.8) / 1.0) * ease((4.6 - time_s) / 1.0), motion.frames[f].pose);
    animate::move(motion.frames[f], place);
  }
}

MarkerTake markers_on(const Prop& prop, std::span<const Rigid3> path) {
  MarkerTake take{kShootHz, {}, prop.marker_names, path.size()};
  for (const Rigid3& place : path) {
    for (const Vec3& offset : prop.offsets) take.samples.emplace_back(place * offset);
  }
  return take;
}

// All their markers in one take, in an order that says nothing.
MarkerTake unnamed(std::vector<MarkerTake> bodies, std::uint64_t seed,
                   const MarkerTake& prop = {}) {
  make_cloud(bodies, {.hidden = 1, .ghosts = 0, .seed = seed});
  if (prop.frame_count > 0) bodies.push_back(prop);
  MarkerTake all{kShootHz, {}, {}, bodies[0].frame_count};
  for (std::size_t f = 0; f < all.frame_count; ++f) {
    for (const MarkerTake& body : bodies)
      std::ranges::copy(body.frame(f), std::back_inserter(all.samples));
  }
  std::vector<std::size_t> order(all.samples.size() / all.frame_count);
  std::iota(order.begin(), order.end(), 0);
  Random random(seed);
  for (std::size_t i = order.size() - 1; i > 0; --i)
    std::swap(order[i], order[random.below(i + 1)]);
  all.names.resize(order.size());
  all = select_markers(all, order);
  for (std::size_t m = 0; m < order.size(); ++m) all.names[m] = fmt::format("*{}", m);
  return all;
}

}  // namespace

PracticeShoot practice_shoot(std::uint64_t seed) {
  const MarkerSet set = without_aliases(formats::built_in_marker_sets().front());
  const Actor lead = make_actor(set, {.seed = seed});
  const Actor partner = make_actor(set, {.seed = seed + 1, .scale = 0.92});
  const auto recorded = [&](const Actor& actor, const Motion& motion) {
    return record_markers(actor, motion, kShootNoiseM, seed);
  };
  PracticeShoot shoot{.bat = {"bat",
                              {"Knob", "Tip", "Left", "Front"},
                              {{0, -0.19, 0}, {0, 0.72, 0}, {0.05, 0.31, 0}, {0, 0.56, 0.05}}},
                      .hero = *built_in_character("sprinter")};
  shoot.takes["walk"] = unnamed({recorded(lead, acted(lead, Act::kWalk, 2, 5, seed))}, seed);
  shoot.takes["idle"] = unnamed({recorded(lead, acted(lead, Act::kStand, 0, 6, seed))}, seed);

  Motion swinging = acted(lead, Act::kStand, 6, 4.5, seed);
  const MarkerTake bat = markers_on(shoot.bat, swing(swinging));
  shoot.takes["swing"] = unnamed({recorded(lead, swinging)}, seed, bat);

  std::vector<MarkerTake> pair;
  for (const Actor* actor : {&lead, &partner}) {
    Motion greeting = acted(*actor, Act::kStand, 0, 5.5, seed + pair.size());
    shake_hands(greeting, 0.9, actor == &lead ? kPi / 2 : -kPi / 2);
    pair.push_back(recorded(*actor, greeting));
  }
  shoot.takes["handshake"] = unnamed(pair, seed);

  shoot.hero.name = "hero";
  for (Joint& joint : shoot.hero.skeleton.joints) joint.name.insert(0, "mixamorig:");
  return shoot;
}

}  // namespace sinew::sim
