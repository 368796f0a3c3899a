#include <algorithm>
#include <cmath>

#include "core/retarget/contact/adaptation.hpp"
#include "core/retarget/rotations.hpp"

namespace sinew::inline core {
namespace {

// On an adult source, in metres: the gap at which a hand touches, and from which it is free. Hands
// come to each other and to the floor too fast to wait for the contact.
constexpr double kHandsTouchGap = 0.04;
constexpr double kHandsFreeGap = 0.2;
constexpr double kFloorTouchGap = 0.04;
constexpr double kFloorFreeGap = 0.3;
// A palm lies flat if it faces down within the first angle and its wrist is within the first
// height, and not at all past the second.
const Vec2 kFlatPalmAngle(radians(70), radians(100));
const Vec2 kFlatWristHeight(0.08, 0.14);
// A hand takes at least this long to lie flat, to open or to close.
constexpr double kHandChangeSeconds = 0.2;
constexpr double kGripWeight = 4;
constexpr double kArmStiffness = 0.05;
// What draws a prop that is held to its place in the scene.
constexpr double kPropPlaceWeight = 0.4;
// Per square metre of the forearm's length.
constexpr double kHeldHandTurnWeight = 4;

std::size_t hand_piece(const Physique& body, std::size_t side) {
  return std::ranges::find(body.pieces, body.sides[side].arm.end, &BodyPiece::joint) -
         body.pieces.begin();
}

void keep_near_hands(Adaptation& body, std::size_t side, AdaptedCast cast) {
  const Physique& source = body.pair.source;
  const BodyPlace& place = source.pieces[hand_piece(source, side)].place;
  const Capsule& hand = body.pieces[hand_piece(source, side)].performed;
  const auto meet = [&](const Adaptation& other, Contact contact) {
    for (std::size_t i = 0; i < other.hands.size(); ++i) {
      const std::size_t piece = hand_piece(other.pair.source, i);
      contact.other_place = other.pair.source.pieces[piece].place;
      if (&other == &body && !can_touch(place, contact.other_place)) continue;
      const auto [here, there] = nearest_on_axes(hand, other.pieces[piece].performed);
      const double gap = (here - there).norm() - hand.radius - other.pieces[piece].performed.radius;
      body.kept.keep_at_least(contact,
                              closeness(gap / source.size(), kHandsTouchGap, kHandsFreeGap));
    }
  };
  meet(body, {place, Surface::kSelf});
  for (std::size_t a = 0; a < cast.size(); ++a) {
    if (cast[a] != nullptr && cast[a] != &body)
      meet(*cast[a], {place, Surface::kActor, static_cast<std::uint8_t>(a)});
  }
  const double height = std::min(hand.from.y(), hand.to.y()) - hand.radius - body.pair.floor;
  body.kept.keep_at_least({place},
                          closeness(height / source.size(), kFloorTouchGap, kFloorFreeGap));
}

// From 0 to 1: how much the source's hand lies on its palm, or is about to.
double share_on_palm(const Adaptation& body, const KeptContact& kept) {
  const Pairing& pair = body.pair;
  const std::size_t side = Adaptation::side_of(kept.contact.place);
  const Rigid3& source = pair.performed[pair.source.sides[side].arm.end];
  const double level = kept.contact.with == Surface::kStep ? kept.contact.height : pair.floor;
  // A hand that comes down is judged as it will land, with its lowest point on the ground.
  const Capsule hand = source * pair.source.hands[side];
  const double falling = kept.touches ? 0
                                      : std::max(0.0, touching_height(kept.contact.place, hand) -
                                                          level + pair.source.hands[side].radius);
  return closeness(radians_apart(source.rotation * Vec3::UnitY(), Vec3::UnitY()), kFlatPalmAngle[0],
                   kFlatPalmAngle[1]) *
         closeness((source.translation.y() - level - falling) / pair.source.size(),
                   kFlatWristHeight[0], kFlatWristHeight[1]);
}

Vec3 palm_in_scene(const Pairing& pair, std::size_t side) {
  return pair.world_scale *
         (pair.performed[pair.source.sides[side].arm.end] * middle_of(pair.source.hands[side]));
}

double grip_weight(const Adaptation& body, const KeptContact& kept) {
  const bool grips =
      kept.contact.with == Surface::kProp && kept.contact.place.role == SegmentRole::kHand;
  return grips ? contact_weight(body.share_kept(kept), kArmStiffness, kGripWeight) : 0;
}

}  // namespace

void shape_hands(Adaptation& body, AdaptedCast cast) {
  for (std::size_t side = 0; side < body.hands.size(); ++side) {
    if (body.adapts_arms) keep_near_hands(body, side, cast);
    Adaptation::Hand wanted;
    for (const KeptContact& kept : body.kept.all) {
      const Contact& contact = kept.contact;
      if (contact.place.role != SegmentRole::kHand || Adaptation::side_of(contact.place) != side)
        continue;
      const double share = body.share_kept(kept);
      if (contact.bears()) {
        wanted.flattened = std::max(wanted.flattened, share * share_on_palm(body, kept));
      } else if (contact.with == Surface::kProp) {
        wanted.gripping = std::max(wanted.gripping, share);
      } else if (contact.other_place.role != SegmentRole::kHand) {
        wanted.opened = std::max(wanted.opened, share);
      }
      wanted.held = std::max(wanted.held, share);
    }
    Adaptation::Hand& hand = body.hands[side];
    const double most = body.cut ? 1 : 1 / (kHandChangeSeconds * body.rate);
    using Hand = Adaptation::Hand;
    for (const auto part : {&Hand::held, &Hand::flattened, &Hand::opened, &Hand::gripping})
      hand.*part += std::clamp(wanted.*part - hand.*part, -most, most);
    Quat& rotation = body.pair.shown[body.pair.target.sides[side].arm.end].rotation;
    if (hand.flattened == 0) continue;
    // A palm that has turned away since has no one way back down.
    const Vec3 back = rotation * Vec3::UnitY();
    rotation = mix_rotations(rotation, shortest_arc(back, Vec3::UnitY()) * rotation,
                             hand.flattened * ease(1 + 1.5 * back.y()));
  }
}

void add_grip_terms(Adaptation& body, std::span<const Vec3> shifts) {
  const Pairing& pair = body.pair;
  const auto draw_palm = [&](std::size_t side, double weight, const Vec3* shift) {
    if (weight == 0) return;
    body.solver.add({.joint = pair.target.sides[side].arm.end,
                     .point = middle_of(pair.target.hands[side]),
                     .goal = palm_in_scene(pair, side),
                     .along = weight,
                     .across = weight,
                     .shift = shift});
  };
  for (const KeptContact& kept : body.kept.all) {
    draw_palm(Adaptation::side_of(kept.contact.place), grip_weight(body, kept),
              kept.contact.other < shifts.size() ? &shifts[kept.contact.other] : nullptr);
  }
  for (std::size_t side = 0; side < body.hands.size(); ++side) {
    const JointIndex wrist = pair.target.sides[side].arm.end;
    const double held = body.hands[side].held;
    body.solver.stiffen(wrist,
                        kHeldHandTurnWeight * held * pair.target.offset[wrist].squaredNorm());
    draw_palm(side, (1 - held) * contact_weight(pair.profile.reach, kArmStiffness, kGripWeight / 4),
              nullptr);
  }
}

void follow_hands(AdaptedCast cast, std::span<Vec3> shifts) {
  for (std::size_t prop = 0; prop < shifts.size(); ++prop) {
    Vec3 sum = Vec3::Zero();
    double total = kPropPlaceWeight;
    for (const Adaptation* body : cast) {
      if (body == nullptr) continue;
      const Pairing& pair = body->pair;
      for (const KeptContact& kept : body->kept.all) {
        const double weight = kept.contact.other == prop ? grip_weight(*body, kept) : 0;
        const std::size_t side = Adaptation::side_of(kept.contact.place);
        const Vec3 palm = body->solver.placed(pair.target.sides[side].arm.end) *
                          middle_of(pair.target.hands[side]);
        sum += weight * (palm - palm_in_scene(pair, side));
        total += weight;
      }
    }
    shifts[prop] = sum / total;
  }
}

}  // namespace sinew::inline core
