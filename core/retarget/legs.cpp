#include "core/retarget/legs.hpp"

#include <algorithm>

#include "core/retarget/limb.hpp"
#include "core/retarget/rotations.hpp"

namespace sinew::inline core {
namespace {

// How far each thing gives under a load that moves the pelvis up or down by 1: the pelvis sideways,
// a hip as the pelvis tilts, and a foot that nothing holds.
constexpr double kPelvisSway = 0.25;
constexpr double kPelvisTilt = 0.3;
constexpr double kLooseFoot = 12;
// A knee turns by this share of its bend for a load of one leg length. A straight one unlocks as if
// it were bent by the second figure.
constexpr double kKneeGive = 30;
constexpr double kKneeUnlock = radians(12);
constexpr double kDeepestKnee = radians(168);
constexpr int kMostLegSteps = 16;
// In leg lengths: the travel over which a foot takes up a new width of stance.
constexpr double kWideningTravel = 0.12;

// One leg between its hip and its goal. A load above 0 presses the two apart.
struct LoadedLeg {
  PosedLimb limb;
  Vec3 goal;
  // From between the hips to the hip, and from the goal toward the hip.
  Vec3 arm, along;
  double give_pressed, give_pulled;

  double give(double load) const { return (load > 0 ? give_pressed : give_pulled) + 1e-5; }

  // The knee's angle, and its rate of change, under a load in leg lengths.
  std::pair<double, double> knee(double load) const {
    const double bend = limb.bend();
    if (load < 0) {
      const double left = bend * std::exp(kKneeGive * load);
      return {left, kKneeGive * left};
    }
    const double room = std::max(1e-3, kDeepestKnee - bend);
    const double rate = kKneeGive * (std::max(0.0, bend) + kKneeUnlock);
    const double used = std::tanh(rate * load / room);
    return {bend + room * used, rate * (1 - square(used))};
  }

  // What a unit load does to the pelvis.
  Vec3 move() const { return along.cwiseProduct(Vec3(kPelvisSway, 1, kPelvisSway)); }
  Vec3 rotation() const { return kPelvisTilt * arm.cross(along) / (arm.squaredNorm() + 1e-9); }
};

// How the pelvis gives, about the point between the hips.
Rigid3 pelvis_under(const std::array<LoadedLeg, 2>& legs, const Vec2& loads) {
  return {small_rotation(loads[0] * legs[0].rotation() + loads[1] * legs[1].rotation()),
          loads[0] * legs[0].move() + loads[1] * legs[1].move()};
}

// The loads, in metres, at which both legs span their hip and goal: by Newton's method.
Vec2 balance_legs(const std::array<LoadedLeg, 2>& legs, const Vec3& centre, double length) {
  Eigen::Matrix2d pelvis_give;
  for (int i = 0; i < 2; ++i) {
    for (int j = 0; j < 2; ++j)
      pelvis_give(i, j) = legs[i].along.dot(legs[j].move() + legs[j].rotation().cross(legs[i].arm));
  }
  Vec2 loads = Vec2::Zero();
  for (int step = 0; step < kMostLegSteps; ++step) {
    const Rigid3 pelvis = pelvis_under(legs, loads);
    Eigen::Matrix2d give = pelvis_give;
    Vec2 too_long;
    double fastest_knee = 0;
    for (int i = 0; i < 2; ++i) {
      const LoadedLeg& leg = legs[i];
      const auto [bend, rate] = leg.knee(loads[i] / length);
      too_long[i] = leg.limb.span(bend) - leg.give(loads[i]) * loads[i] -
                    (centre + pelvis * leg.arm - leg.goal).norm();
      give(i, i) += leg.give(loads[i] == 0 ? too_long[i] : loads[i]) +
                    std::max(0.0, leg.limb.shortening(bend) * rate / length);
      fastest_knee = std::max(fastest_knee, rate / length);
    }
    if (too_long.norm() < 1e-6 * length) break;
    const Vec2 change = give.inverse() * too_long;
    loads += change / std::max(1.0, 2 * fastest_knee * change.cwiseAbs().maxCoeff());
  }
  return loads;
}

// How much further the target's ankle moves than the scaled source's as the foot tilts, if both are
// to roll over their own heel or ball.
Vec3 rolling_shift(const Pairing& pair, std::size_t side, const Quat& foot) {
  const Sole& from = pair.source.soles[side];
  const Sole& to = pair.target.soles[side];
  const Vec3 up = foot * Vec3::UnitY();
  const double on_ball = ease(0.5 - 5 * (foot * Vec3::UnitZ()).y());
  const Vec3 apart = on_ball * (pair.scale * from.ball - to.ball) +
                     (1 - on_ball) * (pair.scale * from.heel - to.heel);
  const Vec3 tilted = foot * apart;
  // A foot that is upside down has no heading to go by.
  return ease(1 + 1.5 * up.y()) * level_part(tilted - shortest_arc(up, Vec3::UnitY()) * tilted);
}

// Where the target's ankle is if its sole is as high as the source's.
double ankle_height(const Pairing& pair, const Footing& footing, std::size_t side) {
  const Quat& foot = footing.foot.rotation;
  const double over_sole = pair.target.ankle_over_sole(pair.shown, side, foot);
  // As a swinging foot passes through level, its lowest point jumps from toe to heel. A foot that
  // is shorter than the source's would show that as a kink in the knee, so it swings a little
  // higher.
  const double shorter = pair.scale * pair.source.ankle_over_sole(pair.performed, side, foot) +
                         pair.taller_ankles - over_sole;
  const double swinging =
      closeness(footing.grip, 0, 0.6) * closeness(std::abs((foot * Vec3::UnitZ()).y()), 0, 0.5);
  return pair.scale * footing.sole_height + over_sole + swinging * std::max(0.0, shorter);
}

void rotate_foot(Pairing& pair, const Footing& footing, std::size_t side) {
  const Anatomy::Side& from = pair.source.sides[side];
  const Anatomy::Side& to = pair.target.sides[side];
  pair.shown[to.leg.end].rotation = footing.foot.rotation;
  if (to.toes == kNoJoint) return;
  double curl = 0;
  if (from.toes != kNoJoint) {
    curl = twist_about_x(pair.performed[from.leg.end].rotation.conjugate() *
                         pair.performed[from.toes].rotation);
  }
  // The floor keeps toes from curling down.
  if (curl > 0) curl *= 1 - footing.support;
  pair.shown[to.toes].rotation = footing.foot.rotation * about(Vec3::UnitX(), curl);
}

}  // namespace

Vec3 LegSolver::widening(const Pairing& pair, const Footing& footing, std::size_t side, bool cut) {
  const auto half_width = [&](const Physique& body, const Stance& stance) -> Vec3 {
    return stance[body.sides[side].leg.upper].translation - body.between_hips(stance);
  };
  const Vec3 wanted =
      half_width(pair.target, pair.shown) - pair.scale * half_width(pair.source, pair.performed);
  const double travel = footing.held ? 0 : (footing.foot.translation - last_ankle_[side]).norm();
  const double kept = cut ? 0 : std::exp(-travel / (kWideningTravel * pair.source.leg_length));
  last_ankle_[side] = footing.foot.translation;
  return wider_[side] = wanted + kept * (wider_[side] - wanted);
}

void LegSolver::solve(Pairing& pair, const std::array<Footing, 2>& feet, bool cut) {
  const Physique& body = pair.target;
  Stance& shown = pair.shown;
  const Vec3 centre = body.between_hips(shown);
  const Vec3 displaced = centre - pair.carried(pair.source.between_hips(pair.performed));
  const auto load = [&](std::size_t side) {
    const Footing& footing = feet[side];
    rotate_foot(pair, footing, side);
    const Vec3 carried =
        pair.carried(footing.foot.translation) + widening(pair, footing, side, cut);
    const Vec3 in_air = carried + displaced;
    Vec3 on_ground = carried + rolling_shift(pair, side, footing.foot.rotation);
    on_ground.y() = ankle_height(pair, footing, side);
    const Vec3 goal = in_air + footing.support * (on_ground - in_air);
    const Vec3& hip = shown[body.sides[side].leg.upper].translation;
    return LoadedLeg{PosedLimb::leg(body, side, shown),
                     goal,
                     hip - centre,
                     (hip - goal).normalized(),
                     kLooseFoot * square(1 - std::max(footing.support, footing.grip)),
                     kLooseFoot * square(1 - footing.grip)};
  };
  const std::array legs{load(0), load(1)};
  const Vec2 loads = balance_legs(legs, centre, body.leg_length);

  const Rigid3 given = pelvis_under(legs, loads);
  Rigid3& pelvis = shown[body.hips()];
  pelvis = {given.rotation * pelvis.rotation, centre + given * (pelvis.translation - centre)};
  for (std::size_t side = 0; side < 2; ++side) {
    const LoadedLeg& leg = legs[side];
    shown[body.sides[side].leg.upper].translation = centre + given * leg.arm;
    leg.limb.aim(leg.knee(loads[static_cast<int>(side)] / body.leg_length).first, leg.goal, shown);
  }
  body.assemble(shown);
}

}  // namespace sinew::inline core
