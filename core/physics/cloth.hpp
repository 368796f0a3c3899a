#pragma once

#include <span>

#include "core/body/scenery.hpp"
#include "core/physics/effects.hpp"
#include "core/physics/particle_system.hpp"

namespace sinew::inline core {

// A lattice of threads and springs, whose top row is pinned to bones.
class HangingCloth {
 public:
  // A cape is fitted to `body`. Throws std::invalid_argument.
  HangingCloth(const ClothEffect& effect, const Character& character,
               std::span<const SegmentCapsule> body);

  const Scenery::Cloth& look() const { return look_; }
  // Row after row, as it was cut, on the character at rest.
  std::vector<Eigen::Vector3f> pattern() const { return cut_.points(); }
  std::vector<Eigen::Vector3f> points() const { return particles_.points(); }

  // Gives it the shape that it was cut in, on its first pin's bone.
  void restart(std::span<const Placement> world_from_joint);
  void step(double dt_s, const Vec3& wind, std::span<const Placement> world_from_joint,
            Obstacles& obstacles);

 private:
  // A point of the top row, between two pins.
  struct Stitch {
    std::array<JointIndex, 2> bones{};
    std::array<Vec3, 2> offsets;
    double share = 0;
  };

  void weave(std::span<const Vec3> lattice);
  void catch_air(double dt_s, const Vec3& wind);

  Scenery::Cloth look_;
  double weight_kg_m2_;
  std::vector<Stitch> stitches_;
  Vec3 first_bone_at_rest_;
  ParticleSystem cut_{{}}, particles_{{}};
  std::vector<Vec3> pins_;
};

}  // namespace sinew::inline core
