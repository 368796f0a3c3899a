#pragma once

#include <vector>

#include "core/body/contact.hpp"
#include "core/body/skeleton.hpp"
#include "core/ik/terms.hpp"
#include "core/math/capsule.hpp"

namespace sinew::inline core {

// What finding contacts needs to know of a body, be it an actor or a character's rig.
struct ContactBody {
  // In its joint's frame. A place may have several.
  struct Piece {
    BodyPlace place;
    JointIndex joint = 0;
    Capsule capsule;
    // False if its pose is only a guess.
    bool measured = true;
  };
  struct Foot {
    BodyPlace place;
    JointIndex ankle = 0;
    // What it rolls over, in the ankle's frame, and how far the ball is above the sole.
    Vec3 heel = Vec3::Zero();
    Vec3 ball = Vec3::Zero();
    double ball_height = 0;
    std::vector<SegmentPoint> sole;
  };

  // The height of the lowest point of a piece, or for a foot's, of its sole.
  double underside(const Piece& piece, std::span<const Rigid3> world) const;
  static double underside(const Foot& foot, std::span<const Rigid3> world);

  Skeleton skeleton;
  // Against an average adult.
  double size = 1;
  std::vector<Piece> pieces;
  // In the order of PoseFrame::feet.
  std::vector<Foot> feet;
};

// From the template of an actor's skeleton.
ContactBody contact_body(const Skeleton& skeleton);

}  // namespace sinew::inline core
