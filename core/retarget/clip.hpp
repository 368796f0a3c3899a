#pragma once

#include <string>
#include <vector>

#include "core/body/motion.hpp"

namespace sinew::inline core {

// A value over time, as glTF has it. It holds before the first key and after the last.
template <class Value>
struct Keys {
  // Seconds, rising. With none, the value stays at rest.
  std::vector<double> times;
  std::vector<Value> values;
  // Per second, for a cubic Hermite curve on each component, with rotations normalised afterwards.
  // Without them the keys are joined by lines, and rotations by arcs.
  std::vector<Value> slopes_in;
  std::vector<Value> slopes_out;
};

// An animation of a character, as it is exported.
struct Clip {
  struct Track {
    // As in Pose::rotations. Neighbouring keys have a positive dot product.
    Keys<Quat> rotation;
    // The joint's offset with its shift; for the root, Pose::root_position.
    Keys<Vec3> position;
  };
  // A rigid thing beside the character, in the world.
  struct Prop {
    std::string name;
    Track track;
  };

  std::string name;
  FrameRate rate;
  std::size_t frame_count = 0;
  // One per joint of the character's skeleton.
  std::vector<Track> tracks;
  std::vector<Prop> props;
  // In its take. The keys' own times begin at 0.
  TakeStart start;
};

// A key on every frame, for each joint that moves.
Clip to_clip(const Motion& motion);

Quat sample(const Keys<Quat>& keys, double time_s);
Vec3 sample(const Keys<Vec3>& keys, double time_s);
Pose sample(const Clip& clip, const Skeleton& skeleton, double time_s);

}  // namespace sinew::inline core
