#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/body/markers.hpp"
#include "core/body/skeleton.hpp"
#include "core/math/rotation.hpp"

namespace sinew::inline core {

struct OptionalJoints;

// How the skin under a marker moves with a joint at either end of its bone.
struct SkinLink {
  // The marker's own bone, or a child of it.
  JointIndex joint = 0;
  // How much the marker follows the bone on that joint's other side, from 0 to 1, and where that
  // bone has it: from the joint, in that bone's frame.
  double share = 0;
  Vec3 lever = Vec3::Zero();
  // In metres for each radian of the joint's small_rotation_vector(), in the marker's bone's frame.
  Mat3 slide = Mat3::Zero();
};

// The shares of a marker's links add up to no more than this.
inline constexpr double kMostSharedSkin = 0.95;

// What takes a marker from its offset in a pose: `shift`, and each link's lever and slide.
struct MarkerSkin {
  std::vector<SkinLink> links;
  Vec3 shift = Vec3::Zero();
  // In the solve. It is less for a marker that wobbles.
  double weight = 1;
};

struct WornMarker {
  // Without any subject prefix.
  std::string name;
  JointIndex bone = 0;
  // In the bone's frame. If its skin moves, this is its mean place.
  Vec3 offset = Vec3::Zero();
  MarkerSkin skin;
};

// The bone on the other side of a link's joint.
inline JointIndex linked_bone(const Skeleton& skeleton, JointIndex bone, const SkinLink& link) {
  return link.joint == bone ? skeleton[bone].parent : link.joint;
}

// Where a marker is in the world. `world` has the joints in that pose.
inline Vec3 marker_position(const Skeleton& skeleton, const WornMarker& marker, const Pose& pose,
                            std::span<const Placement> world) {
  Vec3 own = marker.offset + marker.skin.shift;
  Vec3 others = Vec3::Zero();
  for (const SkinLink& link : marker.skin.links) {
    own += link.slide * small_rotation_vector(pose.rotations[link.joint]);
    if (link.share > 0)
      others +=
          link.share * (world[linked_bone(skeleton, marker.bone, link)].rotation * link.lever);
  }
  return world[marker.bone] * own + others;
}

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
