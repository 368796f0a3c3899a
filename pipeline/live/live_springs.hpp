#pragma once

#include <optional>

#include "core/physics/secondary_motion.hpp"

namespace sinew::pipeline {

// One character's spring bones, timed by the stamps of the frames that come.
class LiveSprings {
 public:
  // Swings nothing.
  LiveSprings() = default;
  // If the character lacks a bone of the named chains, it warns and swings only its own.
  LiveSprings(const Character& character, const Effects& effects, double rate);

  void swing(PoseFrame& frame);

 private:
  std::optional<SecondaryMotion> physics_;
  double rate_ = 0;
  std::int64_t index_ = 0;
};

}  // namespace sinew::pipeline
