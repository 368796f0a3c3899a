#include "core/retarget/arms.hpp"

#include <algorithm>
#include <limits>

#include "core/retarget/limb.hpp"
#include "core/retarget/rotations.hpp"

namespace sinew::inline core {
namespace {

// On an adult source, in metres: the gap at which a hand touches, and from which it is free.
constexpr double kHandsTouchGap = 0.03;
constexpr double kHandsFreeGap = 0.2;
constexpr double kFloorTouchGap = 0.06;
constexpr double kFloorFreeGap = 0.35;
constexpr double kPropTouchGap = 0.1;
constexpr double kPropFreeGap = 0.3;
// Shares of the arm's length: what it reaches without locking, and over which a limit sets in.
constexpr double kEasyReach = 0.97;
constexpr double kReachSoftness = 0.01;
constexpr double kMostLean = radians(45);
// A hand that darts to the floor may fall short of it, rather than jerk the trunk after it.
constexpr double kTrunkLagSeconds = 0.1;
constexpr double kPushLagSeconds = 0.05;

Capsule hand_of(const Physique& body, const Stance& stance, std::size_t side) {
  return stance[body.sides[side].arm.end] * body.hands[side];
}

Vec3 palm_of(const Capsule& hand) { return (hand.from + hand.to) / 2; }
double underside(const Capsule& hand) { return std::min(hand.from.y(), hand.to.y()) - hand.radius; }

// What an arm has to go by while its wrist is moved about.
struct ArmState {
  ArmState(const Pairing& pair, std::size_t side) {
    const LimbJoints& arm = pair.target.sides[side].arm;
    shoulder = pair.shown[arm.upper].translation;
    elbow = pair.shown[arm.lower].translation;
    wrist = pair.shown[arm.end].translation;
    hand = Rigid3{pair.shown[arm.end].rotation} * pair.target.hands[side];
    const double length = pair.target.offset[arm.lower].norm() + pair.target.offset[arm.end].norm();
    reach = std::max(kEasyReach * length, (wrist - shoulder).norm());
  }

  Vec3 beyond_reach(const Vec3& place) const {
    const Vec3 span = place - shoulder;
    return span.normalized() * soft_excess(span.norm() - reach, kReachSoftness * reach);
  }

  // The further move of the wrist that takes the forearm and the hand out of the body.
  Vec3 push(const Pairing& pair, const Vec3& moved) const {
    const Physique& body = pair.target;
    Vec3 move =
        1.5 * body.bulk.push(pair.shown, (elbow + 2 * (wrist + moved)) / 3, body.forearm_radius);
    move += body.bulk.push(pair.shown, wrist + moved + move + palm_of(hand), hand.radius);
    return move;
  }

  Vec3 shoulder, elbow, wrist;
  // From the wrist.
  Capsule hand;
  double reach;
};

void swing_arm(const Physique& body, std::size_t side, const Quat& swing, Stance& stance) {
  const LimbJoints& arm = body.sides[side].arm;
  stance[arm.upper].rotation = swing * stance[arm.upper].rotation;
  stance[arm.lower] = {swing * stance[arm.lower].rotation,
                       stance[arm.upper] * body.offset[arm.lower]};
  stance[arm.end].translation = stance[arm.lower] * body.offset[arm.end];
}

// The swing from the shoulder that takes the elbow out of the body, as someone stout carries
// theirs.
Vec3 swing_to_clear(const Pairing& pair, const ArmState& arm) {
  const Vec3 bone = arm.elbow - arm.shoulder;
  Vec3 clear = bone;
  for (int pass = 0; pass < 2; ++pass) {
    const Vec3 push =
        pair.target.bulk.push(pair.shown, arm.shoulder + clear, pair.target.forearm_radius);
    if (push.isZero(0)) break;
    clear = (clear + push).normalized() * bone.norm();
  }
  return bone.cross(clear) / bone.squaredNorm();
}

// The same about the line from shoulder to wrist, which leaves the hand where it is.
Vec3 swivel_to_clear(const Pairing& pair, const ArmState& arm) {
  const Vec3 push = pair.target.bulk.push(pair.shown, arm.elbow, pair.target.forearm_radius);
  const Vec3 way = (arm.wrist - arm.shoulder).normalized().cross(arm.elbow - arm.shoulder);
  return (arm.wrist - arm.shoulder).normalized() * way.dot(push) /
         (way.squaredNorm() + square(0.1 * arm.reach));
}

void lean_trunk(Pairing& pair, const Quat& leaning) {
  const Physique& body = pair.target;
  const Vec3 centre = body.between_hips(pair.shown);
  for (const JointIndex j : body.spine) pair.shown[j].rotation = leaning * pair.shown[j].rotation;
  Vec3& hips = pair.shown[body.hips()].translation;
  hips = centre + leaning * (hips - centre);
  body.assemble(pair.shown);
}

// Moves the hips over the feet that they stand on.
void crouch(Pairing& pair, const std::array<Footing, 2>& feet, const Vec3& drop) {
  const Physique& body = pair.target;
  pair.shown[body.hips()].translation += drop;
  body.assemble(pair.shown);
  for (std::size_t side = 0; side < 2; ++side) {
    const Vec3 ankle = pair.shown[body.sides[side].leg.end].translation - feet[side].support * drop;
    PosedLimb::leg(body, side, pair.shown).reach(ankle, pair.shown);
  }
}

// Hands that meet lie against each other as the source's do, at the size of the target's hands.
// Gives how much they meet, from 0 to 1.
double join_hands(const Pairing& pair, std::array<ArmState, 2>& arms) {
  const Capsule left = hand_of(pair.source, pair.performed, 0);
  const Capsule right = hand_of(pair.source, pair.performed, 1);
  const auto [on_left, on_right] = nearest_on_axes(left, right);
  const double gap = (on_left - on_right).norm() - left.radius - right.radius;
  const double weight = closeness(gap / pair.source.size(), kHandsTouchGap, kHandsFreeGap);
  if (weight == 0) return 0;
  const auto length = [](const Capsule& hand) { return hand.to.norm() + hand.radius; };
  const double larger = length(pair.target.hands[0]) / length(pair.source.hands[0]);
  const Vec3 apart = arms[0].wrist + palm_of(arms[0].hand) - arms[1].wrist - palm_of(arms[1].hand);
  const Vec3 closing = weight / 2 * (larger * (palm_of(left) - palm_of(right)) - apart);
  arms[0].wrist += closing;
  arms[1].wrist -= closing;
  return weight;
}

}  // namespace

void ArmSolver::find_touch(const Pairing& pair, std::size_t side, std::span<const Vec3> prop_points,
                           bool cut) {
  const double size = pair.source.size();
  const Capsule hand = hand_of(pair.source, pair.performed, side);
  const Vec3 palm = palm_of(hand);
  const double height = (underside(hand) - floor_) / size;
  double prop_gap = std::numeric_limits<double>::infinity();
  for (const Vec3& point : prop_points) prop_gap = std::min(prop_gap, hand.distance(point) / size);
  const double by_floor = closeness(height, kFloorTouchGap, kFloorFreeGap);
  const double by_prop = closeness(prop_gap, kPropTouchGap, kPropFreeGap);

  Touch& touch = touches_[side];
  const ArmState arm(pair, side);
  const Vec3 with_scene = pair.scale * palm - palm_of(arm.hand);
  touch.pressed = closeness(height, kFloorTouchGap / 2, 2 * kFloorTouchGap);
  const double loosened =
      (palm - touch.last_palm).norm() / (0.15 * size) + (1 - touch.pressed) / (0.05 * rate_);
  const Vec3 aside = level_part(arm.wrist - with_scene);
  touch.aside = aside + (cut ? 0 : std::exp(-loosened)) * (touch.aside - aside);
  touch.last_palm = palm;
  Vec3 on_floor = with_scene + touch.aside;
  on_floor.y() = pair.scale * (floor_ + size * height * (1 - touch.pressed)) - underside(arm.hand);

  touch.weight = 1 - (1 - by_floor) * (1 - by_prop);
  if (touch.weight > 0) touch.wrist = on_floor + by_prop / touch.weight * (with_scene - on_floor);
}

Vec3 ArmSolver::shortfall(const Pairing& pair, std::size_t side) const {
  const Touch& touch = touches_[side];
  if (touch.weight == 0) return Vec3::Zero();
  return square(touch.weight) * ArmState(pair, side).beyond_reach(touch.wrist);
}

Vec3 ArmSolver::lean_to_reach(const Pairing& pair) const {
  const Physique& body = pair.target;
  const Vec3 centre = body.between_hips(pair.shown);
  Vec3 rotation = Vec3::Zero();
  double total = 1e-9;
  for (std::size_t side = 0; side < 2; ++side) {
    const Vec3 missing = shortfall(pair, side);
    const Vec3 trunk = pair.shown[body.sides[side].arm.upper].translation - centre;
    rotation += missing.norm() * trunk.cross(missing) / trunk.squaredNorm();
    total += missing.norm();
  }
  return rotation / (total + rotation.norm() / kMostLean);
}

Vec3 ArmSolver::drop_to_reach(const Pairing& pair) const {
  double drop = 0;
  for (std::size_t side = 0; side < 2; ++side) {
    // An arm that slants gains less than the shoulder drops.
    const Vec3 missing = shortfall(pair, side);
    const double steepness = -missing.normalized().y();
    drop = std::max(drop, missing.norm() * steepness / std::max(0.4, square(steepness)));
  }
  return {0, -drop, 0};
}

double ArmSolver::step_for(double seconds, bool cut) const {
  return cut ? 1 : 1 - std::exp(-2 / (seconds * rate_));
}

void ArmSolver::prepare(Pairing& pair, const std::array<Footing, 2>& feet, double floor,
                        std::span<const Vec3> prop_points, bool cut) {
  floor_ = floor;
  for (std::size_t side = 0; side < 2; ++side) find_touch(pair, side, prop_points, cut);
  const double step = step_for(kTrunkLagSeconds, cut);
  const Vec3 lean = lean_.follow(lean_to_reach(pair), step);
  if (!lean.isZero(0)) lean_trunk(pair, small_rotation(lean));
  const Vec3 drop = drop_.follow(drop_to_reach(pair), step);
  if (!drop.isZero(0)) crouch(pair, feet, drop);
}

void ArmSolver::solve(Pairing& pair, bool cut) {
  const Physique& body = pair.target;
  const double step = step_for(kPushLagSeconds, cut);
  const auto cleared = [&](std::size_t side) {
    const Vec3 swing = pushes_[side].swing.follow(swing_to_clear(pair, {pair, side}), step);
    if (!swing.isZero(0)) swing_arm(body, side, small_rotation(swing), pair.shown);
    ArmState arm(pair, side);
    arm.wrist += pushes_[side].wrist.follow(arm.push(pair, Vec3::Zero()), step);
    return arm;
  };
  std::array arms{cleared(0), cleared(1)};

  // Hands that have met leave the body, and keep within reach, as one.
  const double joined = join_hands(pair, arms);
  Vec3 move = Vec3::Zero();
  for (int i = 0; i < 4 && joined > 0; ++i) move += arms[i % 2].push(pair, move);
  move = joined_push_.follow(joined * move, step);
  for (int i = 0; i < 4 && joined > 0; ++i)
    move -= joined * arms[i % 2].beyond_reach(arms[i % 2].wrist + move);

  for (std::size_t side = 0; side < 2; ++side) {
    ArmState& arm = arms[side];
    arm.wrist += move;
    const double sunk = pair.scale * floor_ - arm.wrist.y() - underside(arm.hand);
    arm.wrist.y() += soft_excess(sunk, kReachSoftness * arm.reach);
    arm.wrist += touches_[side].weight * (touches_[side].wrist - arm.wrist);
    if (arm.wrist != pair.shown[body.sides[side].arm.end].translation)
      PosedLimb::arm(body, side, pair.shown).reach(arm.wrist, pair.shown);
    const ArmState placed(pair, side);
    const Vec3 axis = (placed.wrist - placed.shoulder).normalized();
    const double swivel =
        axis.dot(pushes_[side].swivel.follow(swivel_to_clear(pair, placed), step));
    if (swivel != 0) swing_arm(body, side, small_rotation(swivel * axis), pair.shown);
  }
}

}  // namespace sinew::inline core
