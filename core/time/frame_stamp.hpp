#pragma once

#include <cstdint>

namespace sinew::inline core {

// When a frame was taken. It travels unchanged through every stage.
struct FrameStamp {
  // Counts at the source's rate from 0, so a dropped frame leaves a hole.
  std::int64_t index = 0;
  // The source jumped, as at the end of a loop: what came before says nothing about this frame.
  bool cut = false;
};

}  // namespace sinew::inline core
