#pragma once

#include <span>
#include <vector>

#include "core/body/motion.hpp"
#include "dynamics/force_plates.hpp"
#include "dynamics/segments.hpp"
#include "dynamics/support.hpp"

namespace sinew::dynamics {

inline constexpr std::ptrdiff_t kFewestDynamicsFrames = 5;

struct FootLoad {
  // What the ground does to the foot.
  Wrench reaction;
  // The centre of pressure; under the foot's middle if it bears nothing.
  Vec3 point = Vec3::Zero();
  // By force plates, and not worked out from the motion.
  bool measured = false;
};

struct DynamicsFrame {
  // False where the actor is not seen. The rest is then only bridged over.
  bool tracked = true;
  Vec3 centre_of_mass = Vec3::Zero();
  // The force from outside that the motion needs, beside gravity: from the markers alone.
  Vec3 needed_force = Vec3::Zero();
  // The sum of the plates, if every loaded foot is on them.
  std::optional<Vec3> plate_force;
  // One for each of legs_of().
  std::vector<FootLoad> feet;
  // For each joint, what its parent does to it, in the parent's axes and in N m.
  std::vector<Vec3> torques;
  // What the feet leave unexplained, as if it acted on the pelvis; the torque is about its joint.
  Vec3 residual_force = Vec3::Zero();
  Vec3 residual_torque = Vec3::Zero();
  Support support = Support::kFeet;
};

struct DynamicsOptions {
  double mass_kg = 70;
  // Higher follows impacts better, and lets more noise into the forces.
  double cutoff_hz = 6;
  // Each has a reaction for each frame of the motion.
  std::span<const ForcePlate> plates;
};

// From 4 for a walk to 15, by how fast the limbs swing.
double fitting_cutoff_hz(const Motion& motion);

// The forces behind a motion of an actor's skeleton, with its contacts, by Newton's and Euler's
// laws. Throws std::invalid_argument if the actor is seen in too few frames.
std::vector<DynamicsFrame> inverse_dynamics(const Motion& motion, const DynamicsOptions& options);

// Over the frames in which every loaded foot is on a plate, and nothing else seems to bear the
// body.
struct PlateAgreement {
  std::size_t frames = 0;
  // Of the needed force against the plates', along each axis, in newtons.
  Vec3 rms_error = Vec3::Zero();
  // The plates' vertical impulse against the motion's: what they would multiply the mass by.
  double impulse_ratio = 1;
};
PlateAgreement compare_with_plates(std::span<const DynamicsFrame> frames);

}  // namespace sinew::dynamics
