#pragma once

#include <vector>

#include "core/contact/foot_lock.hpp"
#include "core/retarget/shape/physique.hpp"

namespace sinew::inline core {

// What one of the source's feet is meant to do, with its creep and its errors at the floor taken
// out. It does not depend on the character.
struct Footing {
  // As in a Stance.
  Rigid3 foot;
  // Of the lowest point. It is 0 for a foot that stands on the floor.
  double sole_height = 0;
  // From 0 to 1: how much the foot's place goes by what it stands on rather than by its leg, and
  // how firmly it keeps that place against the pull of the leg.
  double support = 0;
  double grip = 0;
  bool held = false;
};

// Live: follows one foot from frame to frame.
class FootingTracker {
 public:
  FootingTracker(const Physique& source, std::size_t side, double rate);

  Footing next(const Physique& source, const Stance& stance, const FootContact& contact, bool cut);

 private:
  std::size_t side_;
  double rate_;
  FootLock lock_;
  Vec3 last_ankle_ = Vec3::Zero();
  double speed_ = 0;
  bool on_floor_ = false;
  bool was_held_ = false;
  // Where the foot finds the floor, where it last did while it stood flat, and the rotation that
  // then laid it flat.
  double ground_ = 0;
  double flat_ground_ = 0;
  Vec3 levelling_ = Vec3::Zero();
  double resting_ = 0;
  double touching_ = 0;
};

// Offline: the same for a whole motion, with each correction eased in before it is needed.
std::vector<Footing> plan_footing(const Physique& source, const Motion& motion, std::size_t side);

}  // namespace sinew::inline core
