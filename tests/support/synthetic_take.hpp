#pragma once

#include "formats/marker_file.hpp"
#include "formats/marker_sets.hpp"
#include "sim/performer.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {

// The synthetic performer's first seconds, with the truth.
struct SyntheticTake {
  explicit SyntheticTake(double seconds, double rate = 60)
      : actor(make_actor(built_in_marker_sets().front())),
        motion(perform(actor.skeleton, rate, 1)) {
    motion.frames.resize(std::lround(seconds * rate));
    markers = record_markers(actor, motion, 0.0005, 1);
  }

  // Returns the path.
  std::string write(const std::filesystem::path& path) const {
    write_marker_file(path, {.take = markers});
    return path;
  }

  Actor actor;
  Motion motion;
  MarkerTake markers;
};

}  // namespace sinew::test
