#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/body/actor.hpp"
#include "core/body/motion.hpp"
#include "core/time/frame_range.hpp"

namespace sinew::inline core {

// Frames in which a marker's sample was under another name, or none.
struct Relabelling {
  std::size_t marker = 0;
  FrameRange frames;
  // The marker that had it; nothing for a point without a name.
  std::optional<std::size_t> from;
};

// Frames in which a person has said what a marker is.
struct SettledSamples {
  std::size_t marker = 0;
  FrameRange frames;
};

struct RelabelledTake {
  MarkerTake markers;
  std::vector<Relabelling> changes;
};

// Gives each marker that is missing, or far from where a solved motion has it, the point that is
// right there: one of `strays`, which has a list for each frame or none, or another marker's that
// is as far from its own place. A sample that is near its place, or `settled`, never changes.
// Nothing if no name does.
std::optional<RelabelledTake> relabel_by_pose(const Actor& actor, const Motion& motion,
                                              const MarkerTake& markers,
                                              std::span<const std::vector<Vec3>> strays,
                                              std::span<const SettledSamples> settled);

}  // namespace sinew::inline core
