#pragma once

#include <map>
#include <span>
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

// By a morph target's name, its weight in each frame.
using MorphCurves = std::map<std::string, std::vector<float>>;

// An instant of a clip that a game can act on, as by playing a footstep.
struct ClipEvent {
  std::size_t frame = 0;
  // "down" and "up" are the ends of a contact, and "mark" is a person's.
  std::string kind;
  // As in "left_foot", or the mark's text.
  std::string name;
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
  MorphCurves morphs;
  // In the order of their frames.
  std::vector<ClipEvent> events;
  // Other values for each frame, by their names. They move nothing.
  MorphCurves curves;
};

// A key on every frame, for each joint that moves.
Clip to_clip(const Motion& motion);

MorphCurves morph_curves(const Motion& motion);
// Whether the weight is ever other than 0.
bool is_used(std::span<const float> weights);
// Whether a frame's weight needs a key: it is the first or the last, or unlike one beside it.
bool needs_key(std::span<const float> weights, std::size_t frame);

double sample(const Keys<double>& keys, double time_s);
Quat sample(const Keys<Quat>& keys, double time_s);
Vec3 sample(const Keys<Vec3>& keys, double time_s);
Pose sample(const Clip& clip, const Skeleton& skeleton, double time_s);

}  // namespace sinew::inline core
