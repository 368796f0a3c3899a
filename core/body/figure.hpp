#pragma once

#include <vector>

#include "core/body/skeleton.hpp"
#include "core/math/capsule.hpp"

namespace sinew {

// The human figure that every actor and built-in character is a resizing of: 1.75 m tall, in a
// T-pose that faces +Z. Its toes are fixed until an actor wears markers on them.
const Skeleton& human_figure();

// The figure's size against human_figure(), from its limbs and spine.
double body_scale(const Skeleton& figure);

// human_figure() at another size.
Skeleton scaled_figure(double scale);

// A rounded part of a body, in the frame of its bone.
struct Flesh {
  JointIndex bone = 0;
  Capsule capsule;
};

// An average build on the given figure's bones. It is rough: good to about 2 cm.
std::vector<Flesh> flesh_of(const Skeleton& figure);

// One leg's joints, and the points of its foot in the foot's frame.
struct Leg {
  JointIndex hip, knee, ankle, toes;
  // On the sole, under the heel.
  Vec3 heel;
  // The joint of the toes, which the foot rolls over.
  Vec3 ball;
};

std::array<Leg, 2> legs_of(const Skeleton& figure);

}  // namespace sinew
