#pragma once

#include <vector>

#include "formats/character/character_file.hpp"

namespace sinew::formats {

// A clip in a file's terms. Its world has the axes that the file states, the character's own unit
// and the floor at 0. Scales stay as they are.
struct NodeKeys {
  // One per node of the model: its local rotation and translation. With no keys, Node::local holds.
  std::vector<Clip::Track> nodes;
  // In that world.
  std::vector<Clip::Prop> props;
};

// Keys keep their times and slopes, except on a rig with an unevenly scaled parent. There every
// frame gets keys that put each joint in its place.
NodeKeys to_node_keys(const CharacterFile& file, const Clip& clip);

// after * value * before, on values and slopes alike. No keys count as one without rotation.
Keys<Quat> rotated(const Quat& after, Keys<Quat> keys, const Quat& before);

// Adds a key, of the sign that lies nearer to the last.
void add_key(Keys<Quat>& keys, double time_s, const Quat& rotation);

bool has_keys(const Clip::Track& track);

// The node's local transform at a time.
Trs sample(const Clip::Track& track, const Trs& local, double time_s);

}  // namespace sinew::formats
