#pragma once

#include <string>
#include <vector>

#include "core/body/markers.hpp"
#include "core/body/skeleton.hpp"

namespace sinew::inline core {

struct WornMarker {
  // Without any subject prefix.
  std::string name;
  JointIndex bone = 0;
  // In the bone's frame.
  Vec3 offset = Vec3::Zero();
};

// A person's skeleton, and where their markers sit on it.
struct Actor {
  std::string name;
  Skeleton skeleton;
  std::vector<WornMarker> markers;
};

// Lets the toes bend where they carry a marker, and fixes them elsewhere.
void free_marked_toes(Actor& actor);

// Where the actor's markers are in this pose.
std::vector<Vec3> marker_positions(const Actor& actor, const Pose& pose);

// A common way to place and name markers, with their places on a template.
struct MarkerSet {
  std::string name;
  std::vector<WornMarker> markers;
  // The template, at its usual size.
  Skeleton skeleton;
};

}  // namespace sinew::inline core
