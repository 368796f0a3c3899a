#include <algorithm>
#include <cmath>

#include "core/retarget/contact/adaptation.hpp"
#include "core/retarget/rotations.hpp"

namespace sinew::inline core {
namespace {

// How far a foot that nothing holds gives under a load that moves the pelvis by 1, and a planted
// one.
constexpr double kLooseFoot = 12;
constexpr double kPlantedFoot = 5e-4;
// The height of one that bears the body without resting.
constexpr double kBearingFootWeight = 20;
// Per square metre of the leg's length.
constexpr double kFootTurnWeight = 3;
// In leg lengths: the travel over which a foot takes up a new width of stance.
constexpr double kWideningTravel = 0.12;
constexpr double kSoleWeight = 100;

// How much further the target's ankle moves than the scaled source's as the foot tilts, if both are
// to roll over their own heel or ball.
Vec3 rolling_shift(const Pairing& pair, std::size_t side, const Quat& foot) {
  const Sole& from = pair.source.soles[side];
  const Sole& to = pair.target.soles[side];
  const Vec3 up = foot * Vec3::UnitY();
  const double on_ball = ease(0.5 - 5 * (foot * Vec3::UnitZ()).y());
  const Vec3 apart = on_ball * (pair.world_scale * from.ball - to.ball) +
                     (1 - on_ball) * (pair.world_scale * from.heel - to.heel);
  const Vec3 tilted = foot * apart;
  // A foot that is upside down has no heading to go by.
  return ease(1 + 1.5 * up.y()) * level_part(tilted - shortest_arc(up, Vec3::UnitY()) * tilted);
}

// As a swinging foot passes through level, its lowest point jumps from toe to heel. A foot that is
// shorter than the source's would show that as a kink in the knee, so it swings this much higher.
double swing_height(const Pairing& pair, const Footing& footing, std::size_t side,
                    double over_sole) {
  const Quat& foot = footing.foot.rotation;
  const double swinging =
      closeness(footing.grip, 0, 0.6) * closeness(std::abs((foot * Vec3::UnitZ()).y()), 0, 0.5);
  if (swinging == 0) return 0;
  return swinging *
         std::max(0.0, pair.scale * pair.source.ankle_over_sole(pair.performed, side, foot) +
                           pair.taller_ankles - over_sole);
}

// Wider hips take a wider stance, and in a shared world a stride is partly the character's own.
void follow_stance(Adaptation& body, std::size_t side) {
  const Pairing& pair = body.pair;
  Adaptation::Foot& foot = body.feet[side];
  const auto half_width = [&](const Physique& of, const Stance& stance) -> Vec3 {
    return stance[of.sides[side].leg.upper].translation - of.between_hips(stance);
  };
  const Vec3& ankle = foot.footing.foot.translation;
  const Vec3 own = half_width(pair.target, pair.shown);
  const Vec3 wanted = own + pair.profile.stance_width / 2 * level_part(own.normalized()) -
                      pair.scale * half_width(pair.source, pair.performed) +
                      (pair.scale - pair.world_scale) / 2 *
                          level_part(ankle - pair.source.between_hips(pair.performed));
  const double travel = foot.footing.held ? 0 : (ankle - foot.last_ankle).norm();
  const double kept = body.cut ? 0 : std::exp(-travel / (kWideningTravel * pair.source.leg_length));
  foot.last_ankle = ankle;
  foot.aside = wanted + kept * (foot.aside - wanted);
  foot.dodge *= kept;
}

// From 0 to 1: how much a foot that does not rest is all that bears the body.
double lower_onto_ground(Adaptation& body, std::size_t side, bool has_own_contact) {
  Footing& footing = body.feet[side].footing;
  double bearing = 0;
  for (KeptContact& kept : body.kept.all) {
    const Contact& contact = kept.contact;
    if (!contact.bears() || contact.with == Surface::kStep ||
        contact.place.role != SegmentRole::kFoot || Adaptation::side_of(contact.place) != side)
      continue;
    // The footing has already put a foot that rests on the floor.
    if (kept.touches)
      kept.closed_gap = has_own_contact && footing.held ? 0 : std::max(0.0, footing.sole_height);
    if (!kept.touches && has_own_contact) kept.closed_gap = 0;
    const double share = ease(kept.level);
    footing.sole_height -=
        share * std::clamp(kept.closed_gap, 0.0, std::max(0.0, footing.sole_height));
    bearing = std::max(bearing, share);
  }
  return bearing;
}

}  // namespace

void rotate_feet(Adaptation& body, const FootContacts& contacts) {
  Pairing& pair = body.pair;
  for (std::size_t side = 0; side < body.feet.size(); ++side) {
    Adaptation::Foot& foot = body.feet[side];
    const Anatomy::Side& from = pair.source.sides[side];
    const Anatomy::Side& to = pair.target.sides[side];
    const Quat source_foot = pair.performed[from.leg.end].rotation.conjugate();
    // With the profile's offset, which the stance has.
    Quat& rotation = pair.shown[to.leg.end].rotation;
    rotation = foot.footing.foot.rotation * source_foot * rotation;
    const double curl =
        from.toes == kNoJoint ? 0 : twist_about_x(source_foot * pair.performed[from.toes].rotation);
    // The floor keeps toes from curling down.
    foot.toes = about(Vec3::UnitX(), curl > 0 ? curl * (1 - foot.footing.support) : curl);
    if (to.toes != kNoJoint) pair.shown[to.toes].rotation = rotation * foot.toes;
    foot.bearing = lower_onto_ground(body, side, contacts[side].any());
    follow_stance(body, side);
    foot.wanted = pair.shown[to.leg.end];
    foot.over_sole =
        pair.target.ankle_over_sole(pair.shown, side, rotation) + pair.profile.sole_height;
  }
}

void add_foot_terms(Adaptation& body) {
  const Pairing& pair = body.pair;
  for (std::size_t side = 0; side < body.feet.size(); ++side) {
    Adaptation::Foot& foot = body.feet[side];
    const Footing& footing = foot.footing;
    const JointIndex ankle = pair.target.sides[side].leg.end;
    Vec3 on_ground = pair.world_scale * footing.foot.translation + foot.aside +
                     rolling_shift(pair, side, foot.wanted.rotation);
    on_ground.y() = pair.world_scale * footing.sole_height + foot.over_sole +
                    swing_height(pair, footing, side, foot.over_sole);
    const Vec3 in_air = pair.carried(footing.foot.translation) + foot.aside;
    foot.goal =
        in_air + std::max(footing.support, foot.bearing) * (on_ground - in_air) + foot.dodge;
    // In the air it goes with the body, wherever that has to move.
    const double weight = std::max(footing.support, foot.bearing) /
                          (kLooseFoot * square(1 - footing.grip) + kPlantedFoot);
    body.solver.add({.joint = ankle,
                     .goal = foot.goal,
                     .along = weight + contact_weight(foot.bearing, 0.1, kBearingFootWeight),
                     .across = weight});
    body.solver.stiffen(
        ankle, kFootTurnWeight * square(pair.target.leg_length) * (0.01 + footing.support));
    body.solver.add({.joint = ankle,
                     .goal = {0, pair.world_scale * pair.floor + foot.over_sole, 0},
                     .along = kSoleWeight * (1 - square(square(footing.grip))),
                     .only_pushes = true});
  }
}

}  // namespace sinew::inline core
