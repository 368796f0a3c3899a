#pragma once

#include <memory>
#include <span>

#include "core/body/character.hpp"
#include "core/body/motion.hpp"

namespace sinew::inline core {

struct Footing;

struct RetargetOptions {
  // Off, the arms only point as the source's do, whatever they enter or let go of.
  bool adapt_arms = true;
};

// The retarget stage: a humanoid's pose on any other. Limbs point as the source's do and travel is
// scaled to the legs; then feet are planted, hands keep their touches, and arms clear the body.
// A target with no map of bones is no humanoid, and is posed by a RigDriver. Both constructors
// throw std::invalid_argument if a rig lacks a main bone.
class Retargeter {
 public:
  // Both may rest in any pose in which they stand on the floor and face +Z.
  Retargeter(const Character& source, const Character& target, double rate,
             const RetargetOptions& options = {});
  // For a source whose joints have HumanIK names.
  Retargeter(const Skeleton& source, const Character& target, double rate,
             const RetargetOptions& options = {});
  Retargeter(Retargeter&&) noexcept;
  Retargeter& operator=(Retargeter&&) noexcept;
  ~Retargeter();

  // A pose of the target's skeleton, valid until the next call. `prop_points` lie on things that
  // the hands may hold, in the source's world.
  const PoseFrame& retarget(const PoseFrame& frame, std::span<const Vec3> prop_points = {});
  // The same, with feet from plan_footing().
  const PoseFrame& retarget(const PoseFrame& frame, std::span<const Footing> feet,
                            std::span<const Vec3> prop_points);

  // The target's world is the source's times this, about the origin. So are its props.
  double scale() const;

 private:
  struct State;
  struct Driven;
  // One of the two.
  std::unique_ptr<State> state_;
  std::unique_ptr<Driven> driven_;
};

// Whether the two have the same joints in the same places, so that a pose fits both as it is.
bool same_rig(const Skeleton& a, const Skeleton& b);

}  // namespace sinew::inline core
