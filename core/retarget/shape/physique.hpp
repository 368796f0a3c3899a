#pragma once

#include <array>
#include <vector>

#include "core/body/motion.hpp"
#include "core/contact/contact_body.hpp"
#include "core/math/capsule.hpp"
#include "core/retarget/shape/anatomy.hpp"
#include "core/retarget/shape/body_shape.hpp"
#include "core/retarget/shape/sole.hpp"

namespace sinew::inline core {

// A posed body, by joint: each part's place in the world, and its turn from straight_pose(). So a
// turn means the same on every rig.
using Stance = std::vector<Rigid3>;

// What is measured on a character once. Shapes are in their bone's frame in straight_pose().
struct Physique : Anatomy {
  explicit Physique(const Character& character);

  void read(const Pose& pose, Stance& stance) const;
  // Moves every part to where its leader has it, and leaves their turns alone.
  void assemble(Stance& stance) const;
  Vec3 between_hips(const Stance& stance) const;
  // How far the ankle is above the sole's lowest point, if the foot were turned this way.
  double ankle_over_sole(const Stance& stance, std::size_t side, const Quat& foot) const;

  // Against an average adult, by the legs.
  double size() const { return leg_length / 0.835; }

  Skeleton skeleton;
  std::vector<Rigid3> straight;
  // Per part, from its leader.
  std::vector<Vec3> offset;
  double leg_length = 0;
  // Both by side. A hand goes from the wrist to the fingertips.
  std::vector<Sole> soles;
  std::vector<Capsule> hands;
  // Every humanoid has the same pieces, in the same order.
  std::vector<BodyPiece> pieces;
};

ContactBody contact_body(const Physique& body);

}  // namespace sinew::inline core
