#pragma once

#include <span>

#include "core/animate/track.hpp"
#include "core/body/motion.hpp"
#include "core/body/skeleton_template.hpp"
#include "core/props/prop.hpp"
#include "core/retarget/profile.hpp"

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
  // The goal is for the elbow or the knee, which swivels towards it while the limb's end stays.
  bool swivels = false;
};

// Closes the fingers of one hand.
struct HandLayer {
  struct Key {
    double time_s = 0;
    HandPose pose{};
  };
  std::size_t side = 0;
  // At least one, in the order of time.
  std::vector<Key> keys;
  Weight weight;
};

struct Layering {
  std::vector<Layer> layers;
  std::vector<Reach> reaches;
  // These two are applied to the character, which may have joints that its actor lacks.
  std::vector<HandLayer> hands;
  std::vector<Layer> details;
};

// The axis that a limb's hinge flexes about in this pose of a skeleton.
Vec3 hinge_axis(const Skeleton& skeleton, const Pose& pose, const BodyPart& limb);

// Applies the layers in order and then the reaches, within the joints' limits, with held feet kept
// still and with nothing below the floor. Lengths in them are divided by `scale`.
// Props stay in the hands that hold them.
void apply_layers(Motion& motion, const Layering& layering, double scale = 1,
                  std::span<const Prop> props = {});

}  // namespace sinew::inline core::animate
