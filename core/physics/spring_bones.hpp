#pragma once

#include <span>

#include "core/physics/effects.hpp"

namespace sinew::inline core {

// A step of this length is exactly VRM's reference step. Shorter ones follow the same motion.
inline constexpr double kSpringStepSeconds = 1.0 / 60;

// The character's own spring bones, and the named chains, which overrule them and meet `body`.
SpringRig spring_rig_of(const Character& character, std::span<const ChainEffect> chains,
                        std::span<const SegmentCapsule> body);

// Swings the bones of a rig about the directions that a pose gives them.
class SpringBones {
 public:
  SpringBones(const Skeleton& skeleton, SpringRig rig);

  // Puts each tail at rest where the pose has it.
  void restart(std::span<const Placement> world_from_joint);

  // Turns the bones in `pose` and in its placements. With no time, they only aim at their tails.
  void step(double dt_s, const Vec3& wind, Pose& pose, std::span<Placement> world_from_joint);

 private:
  // A joint that swings, or that hangs below one.
  struct Carried {
    JointIndex joint = 0;
    JointIndex parent = 0;
    Vec3 offset = Vec3::Zero();
    std::optional<SpringRig::Bone> bone;
    // In the frame of the bone's centre.
    Vec3 tail = Vec3::Zero();
    Vec3 velocity = Vec3::Zero();
  };

  void move_tail(Carried& one, double dt_s, const Vec3& wind,
                 std::span<const Placement> world_from_joint) const;

  std::vector<SegmentCapsule> colliders_;
  std::vector<Carried> carried_;
};

}  // namespace sinew::inline core
