#include "pipeline/live/live_springs.hpp"

#include <spdlog/spdlog.h>

namespace sinew::pipeline {

LiveSprings::LiveSprings(const Character& character, const Effects& effects, double rate)
    : rate_(rate) {
  Effects springs{.springs = effects.springs, .wind = effects.wind};
  try {
    if (SecondaryMotion::is_needed(character, springs)) physics_.emplace(character, springs);
  } catch (const std::invalid_argument& reason) {
    spdlog::warn("{}, so the named chains stay still", reason.what());
    springs.springs.clear();
    if (character.springs) physics_.emplace(character, springs);
  }
}

void LiveSprings::swing(PoseFrame& frame) {
  if (!physics_) return;
  const std::int64_t frames = frame.stamp.index - std::exchange(index_, frame.stamp.index);
  physics_->step(static_cast<double>(std::max<std::int64_t>(frames, 1)) / rate_, frame);
}

}  // namespace sinew::pipeline
