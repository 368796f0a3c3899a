#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/live/live_pipeline.hpp"

namespace sinew::server {

// Takes changes of character from any thread, and keeps them until the pipeline's picks them up.
class CharacterChanges {
 public:
  explicit CharacterChanges(pipeline::Casting casting) : casting_(std::move(casting)) {}

  // An empty `actor` is everyone. Throws with the reason, and then nothing has changed.
  void set_character(const std::string& actor, std::shared_ptr<const Character> character);

  // For the pipeline's thread: who is there, and the casting if it has changed.
  void set_cast(const std::vector<pipeline::DrivingActor>& cast);
  std::optional<pipeline::Casting> take_casting();

 private:
  std::mutex mutex_;
  pipeline::Casting casting_;
  bool changed_ = false;
  std::vector<std::string> actors_;
  bool can_retarget_ = true;
};

}  // namespace sinew::server
