#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/body/character.hpp"
#include "core/body/motion.hpp"

namespace sinew::inline core {

struct Footing;
struct PlacedProp;

struct RetargetOptions {
  // Off, the arms only point as the source's do, whatever they enter or let go of.
  bool adapt_arms = true;
};

// What a pass over the whole motion knows of one frame.
struct FramePlan {
  // From plan_footing(), one for each foot.
  std::span<const Footing> feet;
  // Those that begin within KeptContacts::kLeadSeconds.
  const ContactList* coming = nullptr;
  // Those that a person has removed, which are not kept even while the two are near.
  std::span<const Contact> removed;
};

// The retarget stage: a humanoid's pose on any other. Limbs point as the source's do and travel is
// scaled to the legs; then the whole body is changed as little as will keep the source's contacts,
// and its own skin out of the ground and of bodies. It finds the contacts if a frame has none.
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

  // For a body that is alone. A pose of the target's skeleton, valid until the next call.
  const PoseFrame& retarget(const PoseFrame& frame, std::span<const PlacedProp> props = {});

  // For a scene: each body is given its frame, which must stay valid, and then all are solved by
  // one SceneRetargeter.
  void begin(const PoseFrame& frame, const FramePlan& plan = {});
  const PoseFrame& result() const;

  // The target's world is the source's times this, about the origin. So are its props. It is the
  // ratio of their legs, until the target is put in a world that it shares.
  double scale() const;
  void share_world(double scale);

 private:
  friend class SceneRetargeter;
  struct State;
  struct Driven;

  // One of the two.
  std::unique_ptr<State> state_;
  std::unique_ptr<Driven> driven_;
};

struct Adaptation;
class ContactFinder;

// Solves the bodies of one scene together, so that they keep their contacts with each other.
class SceneRetargeter {
 public:
  // `cast` is in the order that the contacts number the actors in, with null for one who is absent.
  // `props` are in the sources' world. `prop_shifts`, if given, has one for each prop and is kept
  // from frame to frame: how far the prop has followed the hands, in the targets' world.
  void retarget(std::span<Retargeter* const> cast, std::span<const PlacedProp> props = {},
                std::span<Vec3> prop_shifts = {});

 private:
  void solve(std::span<Vec3> prop_shifts, int least_steps);

  std::vector<Retargeter::State*> states_;
  std::vector<Adaptation*> bodies_;
  std::vector<const ContactFinder*> finders_;
};

// Whether the two have the same joints in the same places, so that a pose fits both as it is.
bool same_rig(const Skeleton& a, const Skeleton& b);

}  // namespace sinew::inline core
