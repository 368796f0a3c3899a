#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/live_pipeline.hpp"
#include "proto/control.hpp"

namespace sinew {

// Carries out an operator's commands. Slow work, as reading a file, is done on the caller's thread,
// and the stage's thread only picks up the result.
class ControlDesk {
 public:
  explicit ControlDesk(Wardrobe wardrobe) : wardrobe_(std::move(wardrobe)) {}

  // Throws with the reason if it cannot be done, and then nothing has changed.
  void obey(const Command& command);

  // For the stage's thread: who is there, and the wardrobe if it has changed.
  void set_cast(const std::vector<DressedActor>& cast);
  std::optional<Wardrobe> take_wardrobe();

 private:
  std::mutex mutex_;
  Wardrobe wardrobe_;
  bool changed_ = false;
  std::vector<std::string> actors_;
  bool can_retarget_ = true;
};

}  // namespace sinew
