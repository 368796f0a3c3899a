#include "core/retarget/shape/physique.hpp"

#include <algorithm>

#include "core/math/statistics.hpp"
#include "core/retarget/rig_pose.hpp"
#include "core/retarget/rotations.hpp"
#include "core/retarget/shape/t_pose.hpp"

namespace sinew::inline core {
namespace {

// An average hand's length against the forearm's, and half its thickness against its length.
constexpr double kHandPerForearm = 0.7;
constexpr double kHandSlimness = 0.13;

Capsule measure_hand(const Physique& body, std::size_t side, std::span<const SkinPoint> surface) {
  const JointIndex wrist = body.sides[side].arm.end;
  const std::vector<Vec3> rest = rest_positions(body.skeleton);
  const Quat& rotation = body.straight[wrist].rotation;
  // The fingers and the bones in line with the hand, and not the socket that holds a sword.
  std::vector<bool> in_hand(body.skeleton.size());
  for (JointIndex j = wrist; j < in_hand.size(); ++j) {
    in_hand[j] =
        body.skeleton.is_below(j, wrist) &&
        (body.has(j) || radians_apart(rotation * (rest[j] - rest[wrist]), outward(side)) < 0.3);
  }
  std::vector<double> reaches;
  std::vector<double> depths;
  for (const SkinPoint& point : surface) {
    if (!in_hand[point.joint]) continue;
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

double measure_forearm(const Physique& body, std::span<const SkinPoint> surface) {
  const LimbJoints& arm = body.sides[0].arm;
  const Capsule axis{body.skeleton.rest_position(arm.lower), body.skeleton.rest_position(arm.end)};
  std::vector<double> radii;
  for (const SkinPoint& point : surface) {
    if (point.part == arm.lower) radii.push_back(axis.distance(point.position));
  }
  return quantile(radii, 0.3);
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
  const std::vector<SkinPoint> surface = sample_skin(skin, skeleton, *this);
  for (std::size_t side = 0; side < 2; ++side) {
    leg_length += (offset[sides[side].leg.lower].norm() + offset[sides[side].leg.end].norm()) / 2;
    soles[side] = Sole(skeleton, skin, sides[side], straight);
    hands[side] = measure_hand(*this, side, surface);
  }
  forearm_radius = measure_forearm(*this, surface);
  bulk = TrunkShape(*this, straight, surface);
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

}  // namespace sinew::inline core
