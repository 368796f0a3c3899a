#pragma once

#include <optional>
#include <vector>

#include "core/body/motion.hpp"
#include "core/contact/contact_body.hpp"
#include "core/contact/floor.hpp"

namespace sinew::inline core {

// What a motion does not say: when its feet rest, and what ground it moves on. Each `body` has its
// motion's skeleton.

struct Ground {
  double height = 0;
  // Of a treadmill, or of the ground under a clip that runs in place, in metres a second.
  Vec3 belt = Vec3::Zero();

  bool moves() const { return !belt.isZero(0); }
};

// Each frame's contacts from how the feet move against a ground that has this velocity.
std::vector<FootContacts> find_foot_contacts(const ContactBody& body, const Motion& motion,
                                             const Vec3& belt = Vec3::Zero());
void set_foot_contacts(const ContactBody& body, Motion& motion, const Vec3& belt = Vec3::Zero());

// The plane that the feet rest in by the motion's contacts, if it is not level.
std::optional<TiltedFloor> tilted_floor(const ContactBody& body, const Motion& motion);

// The lowest level that bears the body: by the motion's contacts of the feet, and by all else that
// comes down to it.
Ground find_ground(const ContactBody& body, const Motion& motion);

}  // namespace sinew::inline core
