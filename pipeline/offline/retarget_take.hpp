#pragma once

#include <functional>
#include <optional>

#include "core/props/prop.hpp"
#include "core/retarget/reshape.hpp"
#include "core/retarget/retargeter.hpp"
#include "pipeline/export/save_motion.hpp"
#include "pipeline/offline/load_motion.hpp"

namespace sinew::pipeline {

struct RetargetTakeOptions {
  RetargetOptions retarget;
  // Of the result; 0 keeps the source's.
  FrameRate rate;
  // Told the share that is done, now and then.
  std::function<void(double)> progress;
  // The height of the sources' floor. Found if not given.
  std::optional<double> floor_m;
  // A body on a treadmill travels instead, at the belt's speed.
  bool leaves_belt = false;
  // The rate that the caller will sample the result at, if it is another. What that cannot show is
  // filtered out before the feet are planted.
  FrameRate sampled_rate;
};

struct RetargetedTake {
  // On the character's skeleton, with the contacts that were found.
  Motion motion;
  // The character's world is the source's, lowered by `floor_m` and then scaled.
  double scale = 1;
  double floor_m = 0;
  // Before that, a floor with this tilt was turned level; 0 if it was level.
  double floor_tilt = 0;
  // CPU time of all passes.
  double seconds_per_frame = 0;
  // The source's, in the character's world, where the hands have taken them.
  std::vector<Motion> props;
  // The velocity of the ground under it, in the character's world.
  Vec3 belt = Vec3::Zero();
};

// Gives a solved motion the props of its take, for the hands to keep hold of.
void add_props(std::span<const PropPerformance> props, SourceMotion& source);

// Readies a motion to be fed to the live stage: finds its contacts, and puts its floor at 0.
void ready_for_live(SourceMotion& source);

// The retarget stage over a whole motion of at least one frame, after passes that look ahead: for
// contacts, for the floor, and for where each foot rests.
RetargetedTake retarget_take(SourceMotion source, const Character& target,
                             const RetargetTakeOptions& options = {});

// The same for motions of one world, each on its own target. They get the first one's rate and
// props, and one scale. If all are cycles of one length, so are the results.
std::vector<RetargetedTake> retarget_scene(std::vector<SourceMotion> sources,
                                           std::span<const Character* const> targets,
                                           const RetargetTakeOptions& options = {});

}  // namespace sinew::pipeline
