#pragma once

#include <span>
#include <vector>

#include "core/body/motion.hpp"
#include "core/contact/contact_body.hpp"
#include "core/contact/ground.hpp"
#include "core/props/prop.hpp"

namespace sinew::inline core {

// A prop in one frame.
struct PlacedProp {
  Rigid3 world_from_prop;
  // Its markers, in its own frame. Empty while it is nowhere.
  std::span<const Vec3> offsets;
};

inline PlacedProp placed_prop(const Prop& prop, const PropFrame& frame) {
  return frame.world_from_prop ? PlacedProp{*frame.world_from_prop, prop.offsets} : PlacedProp();
}

// Gaps are in metres and speeds in metres a second, for an adult. Of each pair, the first begins a
// contact and the second ends it.
struct TouchOptions {
  Vec2 floor_gap{0.025, 0.045};
  // The lowest part of a body that nothing else bears, and that is not falling, is on the floor.
  double bearing_gap = 0.1;
  // A foot that rests any higher is on a step.
  double highest_floor = 0.055;
  Vec2 body_gap{0.025, 0.05};
  Vec2 body_speed{0.3, 0.9};
  // From a hand to the lines between a prop's markers, and how fast it may slide there.
  Vec2 grip_gap{0.06, 0.12};
  Vec2 grip_speed{0.5, 2};
  // A part that rests above the floor bears the body if the centre of mass is this far from all
  // else that does.
  double unbalanced = 0.07;
  Vec2 seat_speed{0.05, 0.15};
};

// Finds what one body touches, from frame to frame and from the past alone. It does not allocate,
// but for a prop that it has not seen.
class ContactFinder {
 public:
  ContactFinder(ContactBody body, double rate, TouchOptions options = {});

  // Every body of a scene is placed before any finds its contacts.
  void place(const PoseFrame& frame, bool cut);
  // `cast` has the scene's bodies in their order, of which any may be this one or null.
  const ContactList& find(const Ground& ground, std::span<const PlacedProp> props = {},
                          std::span<const ContactFinder* const> cast = {});

 private:
  struct PlacedPiece {
    Capsule capsule;
    Vec3 centre = Vec3::Zero();
    Vec3 velocity = Vec3::Zero();
    double underside = 0;
    double reach = 0;
    double still_s = 0;
  };
  // One hand against one prop, with speeds averaged over a moment.
  struct HandOnProp {
    Vec3 place = Vec3::Zero();
    Vec3 sliding = Vec3::Zero();
    double carried_s = 0;
    bool started = false;
  };

  double limit(const Vec2& limits, const Contact& contact) const;
  void find_floor(const Ground& ground);
  void find_steps(const Ground& ground);
  double imbalance(const PlacedPiece* further) const;
  void find_touches(std::size_t piece, const ContactFinder& other, Contact contact);
  void find_grip(std::size_t piece, const PlacedProp& prop, HandOnProp& state, Contact contact);

  ContactBody body_;
  double rate_;
  TouchOptions options_;
  std::vector<Rigid3> world_;
  std::vector<PlacedPiece> placed_;
  // By prop, and then by piece.
  std::vector<HandOnProp> on_props_;
  FootContacts feet_{};
  Vec3 centre_of_mass_ = Vec3::Zero();
  double rising_ = 0;
  double upward_acceleration_ = 0;
  bool started_ = false;
  ContactList before_, found_;
};

// How low a piece is, as its contacts go by it. An ankle or a wrist on the floor is no knee or
// elbow.
double touching_height(const BodyPlace& place, const Capsule& placed);

// Whether two places of one body can touch at all, rather than just be joined.
bool can_touch(const BodyPlace& limb, const BodyPlace& other);

}  // namespace sinew::inline core
