#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/live_pipeline.hpp"

namespace sinew {

// Takes changes of character from any thread, and keeps them until the stage's picks them up.
class DressingRoom {
 public:
  explicit DressingRoom(Wardrobe wardrobe) : wardrobe_(std::move(wardrobe)) {}

  // An empty `actor` is everyone. Throws with the reason, and then nothing has changed.
  void dress(const std::string& actor, std::shared_ptr<const Character> character);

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
