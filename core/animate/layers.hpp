#pragma once

#include "core/animate/track.hpp"
#include "core/body/motion.hpp"
#include "core/body/skeleton_template.hpp"

namespace sinew::inline core::animate {

// Keys on one joint of a skeleton.
struct Layer {
  JointIndex joint = 0;
  // Else it is added to what is there, in the parent's axes.
  bool replaces = false;
  std::optional<Track> rotation;
  // Of the root alone.
  std::optional<Track> position;
  Weight weight;
  // False lets go of the feet below the joint, by the weight.
  bool keeps_feet = true;
};

// Pins or moves a wrist or an ankle. It has one of the three goals.
struct Reach {
  // Among the parts of the body's template.
  std::size_t limb = 0;
  std::optional<Track> position, offset;
  // Where the limb is at this time.
  std::optional<double> pin_s;
  Weight weight;
};

struct Layering {
  std::vector<Layer> layers;
  std::vector<Reach> reaches;
};

// The axis that a limb's hinge flexes about in this pose of a skeleton.
Vec3 hinge_axis(const Skeleton& skeleton, const Pose& pose, const BodyPart& limb);

// Applies the layers in order and then the reaches, within the joints' limits, with held feet kept
// still and with nothing below the floor. Lengths in them are divided by `scale`.
void apply_layers(Motion& motion, const Layering& layering, double scale = 1);

}  // namespace sinew::inline core::animate
