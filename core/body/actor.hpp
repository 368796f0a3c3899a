#pragma once

#include <string>
#include <vector>

#include "core/body/markers.hpp"
#include "core/body/skeleton.hpp"

namespace sinew::inline core {

struct OptionalJoints;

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
  // Those on fingers come last.
  std::vector<WornMarker> markers;
  // How legs without markers are held.
  bool seated = false;
};

// Frees each joint that has a marker on its bone or below, and holds the others in a natural pose.
// Fingers are all free, as those without markers follow their neighbours.
void free_marked_joints(Actor& actor);

// The first joint of each part that is held so, toes aside.
std::vector<JointIndex> unmeasured_joints(const Actor& actor);

// Without fingers and their markers. The other joints and markers keep their indices.
Actor body_of(const Actor& actor);

// with_joints(), with each marker on the bone that it had.
void add_joints(Actor& actor, const OptionalJoints& option);
void put_finger_markers_last(Actor& actor);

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
