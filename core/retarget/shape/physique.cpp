#include "core/retarget/shape/physique.hpp"

#include <algorithm>

#include "core/math/statistics.hpp"
#include "core/physics/spring_rig.hpp"
#include "core/retarget/rig_pose.hpp"
#include "core/retarget/rotations.hpp"
#include "core/retarget/shape/t_pose.hpp"

namespace sinew::inline core {
namespace {

// An average hand's length against the forearm's, and half its thickness against its length.
constexpr double kHandPerForearm = 0.7;
constexpr double kHandSlimness = 0.13;

// By joint: whether its skin is something that the body carries, such as hair or a sword.
std::vector<bool> find_carried_things(const Physique& body, const Character& character) {
  const std::vector<Vec3> rest = rest_positions(body.skeleton);
  const std::vector<JointIndex> parts = carrying_parts(body.skeleton, body);
  std::vector<bool> carried(rest.size());
  for (JointIndex j = 0; j < rest.size(); ++j) {
    if (body.has(j)) continue;
    carried[j] = character.springs && character.springs->bones.contains(j);
    for (std::size_t side = 0; side < body.sides.size(); ++side) {
      // Bones in line with the hand are its own.
      const JointIndex wrist = body.sides[side].arm.end;
      const Vec3 way = body.straight[wrist].rotation * (rest[j] - rest[wrist]);
      const JointIndex parent = body.skeleton[j].parent;
      if (body.skeleton.is_below(j, wrist))
        carried[j] =
            carried[parent] || (parts[parent] == wrist && radians_apart(way, outward(side)) > 0.3);
    }
  }
  return carried;
}

Capsule measure_hand(const Physique& body, std::size_t side, std::span<const SkinPoint> surface) {
  const JointIndex wrist = body.sides[side].arm.end;
  const std::vector<Vec3> rest = rest_positions(body.skeleton);
  const Quat& rotation = body.straight[wrist].rotation;
  std::vector<double> reaches;
  std::vector<double> depths;
  for (const SkinPoint& point : surface) {
    if (!body.skeleton.is_below(point.joint, wrist)) continue;
    const Vec3 local = rotation * (point.position - rest[wrist]);
    reaches.push_back(local.dot(outward(side)));
    depths.push_back(-local.y());
  }
  const double forearm = body.offset[wrist].norm();
  const double length = reaches.empty()
                            ? kHandPerForearm * forearm
                            : std::clamp(quantile(reaches, 0.99), 0.2 * forearm, 1.5 * forearm);
  const double radius = depths.empty()
                            ? kHandSlimness * length
                            : std::clamp(quantile(depths, 0.85), 0.05 * length, 0.45 * length);
  return {radius * outward(side), (length - radius) * outward(side), radius};
}

}  // namespace

Physique::Physique(const Character& character)
    : Anatomy(character),
      skeleton(character.skeleton),
      straight(straight_pose(skeleton, *this)),
      offset(skeleton.size(), Vec3::Zero()) {
  for (const JointIndex j : order) {
    if (j != hips()) offset[j] = straight[j].translation - straight[leader[j]].translation;
  }
  const Skin from_parts = character.skin.vertices.empty() ? skin_of_parts(character) : Skin();
  const Skin& skin = character.skin.vertices.empty() ? from_parts : character.skin;
  const std::vector<bool> carried = find_carried_things(*this, character);
  std::vector<SkinPoint> surface = sample_skin(skin, skeleton, *this);
  std::erase_if(surface, [&](const SkinPoint& point) { return carried[point.joint]; });
  for (std::size_t side = 0; side < sides.size(); ++side) {
    const LimbJoints& leg = sides[side].leg;
    leg_length +=
        (offset[leg.lower].norm() + offset[leg.end].norm()) / static_cast<double>(sides.size());
    soles.emplace_back(skeleton, skin, sides[side], straight);
    hands.push_back(measure_hand(*this, side, surface));
  }
  pieces = measure_pieces(*this, skin, surface, carried);
}

[[gnu::flatten]] void Physique::read(const Pose& pose, Stance& stance) const {
  place_joints(skeleton, pose, stance);
  for (const JointIndex j : order) stance[j].rotation *= straight[j].rotation.conjugate();
}

[[gnu::flatten]] void Physique::assemble(Stance& stance) const {
  for (const JointIndex j : std::span(order).subspan(1))
    stance[j].translation = stance[leader[j]] * offset[j];
}

Vec3 Physique::between_hips(const Stance& stance) const {
  return (stance[sides[0].leg.upper].translation + stance[sides[1].leg.upper].translation) / 2;
}

double Physique::ankle_over_sole(const Stance& stance, std::size_t side, const Quat& foot) const {
  const Side& own = sides[side];
  const Quat toes = own.toes == kNoJoint ? foot
                                         : foot * stance[own.leg.end].rotation.conjugate() *
                                               stance[own.toes].rotation;
  return soles[side].depth(stance[own.leg.lower].rotation, foot, toes);
}

ContactBody contact_body(const Physique& body) {
  ContactBody made{body.skeleton, body.size()};
  const auto from_straight = [&](JointIndex j) {
    return Rigid3{body.straight[j].rotation.conjugate()};
  };
  for (const BodyPiece& piece : body.pieces) {
    // An actor's limb may have no markers.
    JointIndex top = piece.joint;
    while (top != body.hips() && std::ranges::count(body.spine, body.leader[top]) == 0)
      top = body.leader[top];
    made.pieces.push_back({piece.place, piece.joint, from_straight(piece.joint) * piece.capsule,
                           piece.place.side == 0 || body.skeleton[top].kind != JointKind::kFixed});
  }
  for (std::size_t side = 0; side < body.sides.size(); ++side) {
    const Sole& sole = body.soles[side];
    const JointIndex ankle = body.sides[side].leg.end;
    const JointIndex toes = body.sides[side].toes;
    const double ball_height = sole.ball.y() + sole.ankle_height;
    ContactBody::Foot& foot = made.feet.emplace_back(
        BodyPlace{SegmentRole::kFoot, static_cast<std::int8_t>(outward(side).x())}, ankle,
        from_straight(ankle) * sole.heel, from_straight(ankle) * sole.ball, ball_height);
    foot.sole = {{ankle, foot.heel}};
    const JointIndex front = toes == kNoJoint ? ankle : toes;
    for (const double ahead : {0.0, 0.45 * sole.ball.z()}) {
      const Vec3 under(0, -ball_height, ahead);
      foot.sole.push_back(
          {front, from_straight(front) * (toes == kNoJoint ? sole.ball + under : under)});
    }
  }
  return made;
}

}  // namespace sinew::inline core
