#include "core/contact/contact_body.hpp"

#include <algorithm>
#include <cmath>

namespace sinew::inline core {
namespace {

BodyPlace place_of(const Skeleton& skeleton, JointIndex joint) {
  const SkeletonTemplate& usual = template_of(skeleton);
  const Segment& segment = usual.segments[joint];
  BodyPlace place{segment.role, static_cast<std::int8_t>(segment.side)};
  for (std::size_t part = 0; part < segment.part; ++part) {
    place.number += std::ranges::any_of(usual.segments,
                                        [&](const Segment& other) {
                                          return other.part == part && other.role == segment.role &&
                                                 other.side == segment.side;
                                        })
                        ? 1
                        : 0;
  }
  return place;
}

}  // namespace

double ContactBody::underside(const Foot& foot, std::span<const Rigid3> world) {
  double lowest = HUGE_VAL;
  for (const auto& [bone, offset] : foot.sole)
    lowest = std::min(lowest, (world[bone] * offset).y());
  return lowest;
}

double ContactBody::underside(const Piece& piece, std::span<const Rigid3> world) const {
  const Capsule placed = world[piece.joint] * piece.capsule;
  const double lowest = std::min(placed.from.y(), placed.to.y()) - placed.radius;
  if (piece.place.role != SegmentRole::kFoot) return lowest;
  const auto foot = std::ranges::find(feet, piece.place, &Foot::place);
  // It may also lie on its instep.
  return foot == feet.end() ? lowest
                            : std::min(lowest + placed.radius / 2, underside(*foot, world));
}

ContactBody contact_body(const Skeleton& skeleton) {
  using enum SegmentRole;
  ContactBody body{skeleton, body_scale(skeleton)};
  const Skeleton plain = without_fingers(skeleton);
  for (const auto& [bone, capsule] : capsules_of(plain)) {
    const SegmentRole role = role_of(plain, bone);
    if (role == kNeck || role == kClavicle || role == kTwist) continue;
    // A hand without markers still rides on a forearm that has some.
    const JointIndex top = template_of(plain).parts[part_of(plain, bone)].root;
    body.pieces.push_back(
        {place_of(plain, bone), bone, capsule, plain[top].kind != JointKind::kFixed});
  }
  for (const Leg& leg : legs_of(skeleton)) {
    const Vec3 under_ball(0, leg.heel.y() - leg.ball.y(), 0);
    body.feet.push_back({place_of(plain, leg.ankle),
                         leg.ankle,
                         leg.heel,
                         leg.ball,
                         -under_ball.y(),
                         {{leg.ankle, leg.heel},
                          {leg.toes, under_ball},
                          {leg.toes, under_ball + skeleton.bone(leg.toes)}}});
  }
  return body;
}

}  // namespace sinew::inline core
