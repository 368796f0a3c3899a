#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/body/contact.hpp"
#include "core/body/markers.hpp"
#include "core/body/skeleton.hpp"
#include "core/time/frame_range.hpp"
#include "core/time/frame_stamp.hpp"

namespace sinew::inline core {

// The part of a foot that is at rest, and so must not slide.
enum class FootHold : std::uint8_t { kNone, kHeel, kToe, kWhole };

struct FootContact {
  // What touches the ground. A foot touches a little longer than it rests, and may rest in the air.
  bool heel = false;
  bool toe = false;
  FootHold hold = FootHold::kNone;

  bool any() const { return heel || toe; }
  bool flat() const { return heel && toe; }
  bool operator==(const FootContact&) const = default;
};

// In the order of a skeleton's legs, so a person has the left and then the right. Those past its
// last leg touch nothing. The size is fixed so that a frame is copied without allocating.
inline constexpr std::size_t kMostFeet = 8;
using FootContacts = std::array<FootContact, kMostFeet>;

// A pose, and what later stages need to know about it.
struct PoseFrame {
  FrameStamp stamp;
  Pose pose;
  FootContacts feet{};
  // Per joint, from 0 (no marker bears on it) to 1 (all are seen). Empty means all 1.
  std::vector<float> confidence;
  // False while the pose is only held because the actor is not seen.
  bool tracked = true;
  // Of the whole body. Those of the feet repeat `feet`, and say what they stand on.
  ContactList contacts;
  // The weight of each of Motion::morphs, or of a character's. Empty if all are at rest.
  std::vector<float> morphs;
  // In an edit: world_from_prop for each thing that goes with the body, where it is known.
  std::vector<std::optional<Rigid3>> props;
};

struct Motion {
  Skeleton skeleton;
  FrameRate rate;
  std::vector<PoseFrame> frames;
  TakeStart start;
  // The names of the morph targets that the frames have weights for.
  std::vector<std::string> morphs;
  // It is a loop with its closing key: the last frame is the first again, moved over the floor.
  bool is_cycle = false;
};

// A moment of a take that somebody has named.
struct Mark {
  // Since the first frame.
  double time_s = 0;
  std::string text;
};

// The stretches in which each frame follows from the one before.
std::vector<FrameRange> runs_between_cuts(const Motion& motion);

// The path of each joint and tip, as points. A tip is named after its joint, with "_End".
MarkerTake joint_paths(const Motion& motion);

}  // namespace sinew::inline core
