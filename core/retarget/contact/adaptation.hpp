#pragma once

#include <span>
#include <vector>

#include "core/contact/contact_finder.hpp"
#include "core/retarget/contact/kept_contacts.hpp"
#include "core/retarget/contact/stance_solver.hpp"
#include "core/retarget/footing.hpp"
#include "core/retarget/pairing.hpp"

namespace sinew::inline core {

// The pieces of one body of which the first must stay out of the second.
std::vector<std::pair<std::size_t, std::size_t>> pairs_to_keep_apart(const Physique& body);

// All that the contacts of one character work on in a frame. Each kind of contact turns what the
// source touches into terms for the solver.
struct Adaptation {
  // A piece of the source, and of the target as the solver has it at the frame's start.
  struct PlacedPiece {
    Capsule performed, shown;
    Vec3 centre = Vec3::Zero();
  };
  struct Hand {
    // From 0 to 1: how much it touches anything, lies flat on the ground, lies on a body, and
    // grips a prop.
    double held = 0;
    double flattened = 0;
    double opened = 0;
    double gripping = 0;
  };
  struct Foot {
    Footing footing;
    // As the stance has it before anything is adapted, how far the ankle is then above the sole,
    // and the rotation of its toes.
    Rigid3 wanted;
    double over_sole = 0;
    Quat toes = Quat::Identity();
    // From 0 to 1: how much it bears the body.
    double bearing = 0;
    // Where its ankle is to be.
    Vec3 goal = Vec3::Zero();
    // From where the scaled source has it: for the stance, and to keep clear of other feet. They
    // change only as the foot travels.
    Vec3 aside = Vec3::Zero();
    Vec3 dodge = Vec3::Zero();
    Vec3 last_ankle = Vec3::Zero();
  };

  Adaptation(const Character& source, const Character& target, double frame_rate)
      : pair(source, target),
        solver(pair.target, frame_rate),
        kept(frame_rate),
        wanted(pair.shown),
        pieces(pair.target.pieces.size()),
        kept_apart(pairs_to_keep_apart(pair.target)),
        hands(pair.target.hands.size()),
        feet(pair.target.soles.size()),
        rate(frame_rate) {}

  // The profile's, and none for an arm that is free.
  double share_kept(const KeptContact& one) const;
  // The place in `hands` or `feet` of a place on that side.
  static std::size_t side_of(const BodyPlace& place) { return place.side > 0 ? 0 : 1; }
  void place_pieces();

  Pairing pair;
  StanceSolver solver;
  KeptContacts kept;
  // The stance before anything is adapted.
  Stance wanted;
  std::vector<PlacedPiece> pieces;
  std::vector<std::pair<std::size_t, std::size_t>> kept_apart;
  std::vector<Hand> hands;
  std::vector<Foot> feet;
  double rate;
  bool adapts_arms = true;
  // Whether this frame owes nothing to the last.
  bool cut = true;
};

inline bool is_on_arm(const BodyPlace& place) {
  return place.role >= SegmentRole::kUpperArm && place.role <= SegmentRole::kHand;
}

inline Vec3 middle_of(const Capsule& capsule) { return (capsule.from + capsule.to) / 2; }

// The bodies of a scene, in the take's order. One that is absent or no humanoid is null.
using AdaptedCast = std::span<Adaptation* const>;

// Before the solver begins, these change the wanted stance.
void rotate_feet(Adaptation& body, const FootContacts& contacts);
void shape_hands(Adaptation& body, AdaptedCast cast);

// Whether a piece is near the floor, or has a contact that bears it.
bool may_meet_ground(const Adaptation& body, std::size_t piece);

// These add its terms. `shifts` has how far each prop has followed the hands; with none, they stay.
void add_foot_terms(Adaptation& body);
void add_ground_terms(Adaptation& body);
void add_touch_terms(Adaptation& body, AdaptedCast cast);
void add_collision_terms(Adaptation& body, AdaptedCast cast);
void add_grip_terms(Adaptation& body, std::span<const Vec3> shifts);

// Between steps: moves each prop to where the hands that hold it have got.
void follow_hands(AdaptedCast cast, std::span<Vec3> shifts);

}  // namespace sinew::inline core
