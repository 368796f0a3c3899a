#pragma once

#include <span>

#include "core/body/motion.hpp"
#include "core/contact/foot_sensor.hpp"
#include "core/time/frame_range.hpp"

namespace sinew::inline core {

// A foot rests when it stops, at whatever height: so stairs need no model, and a foot that rides a
// treadmill is left alone.

// Speeds are in metres a second. Heights are in metres, for a body of its template's size.
struct ContactOptions {
  // The body's, as body_scale() gives it.
  double size = 1;
  // The speeds at which a rest begins and ends: of the whole foot, and of its heel or ball alone.
  // Higher takes real movement out of the feet; lower lets them creep.
  double whole_enter = 0.08;
  double whole_leave = 0.095;
  double point_enter = 0.08;
  double point_leave = 0.12;
  // Offline, a shorter rest is a foot that turns round in mid-air.
  double shortest_rest_s = 0.03;
  // A part of the sole that is this close to the lowest one touches too.
  double sole_clearance = 0.02;
  // A foot that rests this far above the lowest other is in the air. So is one above `lowest_air`,
  // unless its heel and toe are within `level_sole` of level, as on a stair.
  double highest_step = 0.5;
  double lowest_air = 0.1;
  double level_sole = 0.08;
  // A foot lands some time before it rests: once it is this near the ground and has slowed to this.
  // It leaves when its toes have risen this far.
  double landing_height = 0.025;
  double touching_speed = 1.6;
  double leaving_height = 0.003;
};

// Live: the contacts of this frame, from those of the last and a reading of each foot.
FootContacts next_contacts(const FootContacts& before, std::span<const FootReading> feet,
                           const ContactOptions& options);

// For each foot, a reading in each frame.
using FootHistory = std::vector<std::vector<FootReading>>;

// Offline: every frame's contacts, with the future in view.
std::vector<FootContacts> settle_contacts(FootHistory feet, std::size_t frames, double rate,
                                          const ContactOptions& options);

}  // namespace sinew::inline core
