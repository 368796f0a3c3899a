#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/live/live_pipeline.hpp"
#include "server/shoot/shoot_memory.hpp"
#include "server/takes/character_catalog.hpp"

namespace sinew::server {

// Takes changes of character from any thread, and keeps them until the pipeline's picks them up.
class CharacterChanges {
 public:
  // All but the casting must outlive it.
  CharacterChanges(pipeline::Casting casting, CharacterCatalog& catalog, ShootMemory& memory,
                   NoticeBoard& board)
      : catalog_(catalog), memory_(memory), board_(board), casting_(std::move(casting)) {}

  // An empty `actor` is everyone. It is remembered. Throws with the reason, and then nothing has
  // changed.
  void set_character(const std::string& actor, const std::string& name_or_path,
                     const std::filesystem::path& bones);
  // For one who has been saved under a new name.
  void hand_over(const std::string& from, const std::string& to,
                 std::shared_ptr<const Character> character);

  // For the pipeline's thread: who is there, and the casting if it has changed.
  void set_cast(const std::vector<pipeline::DrivingActor>& cast);
  std::optional<pipeline::Casting> take_casting();

 private:
  void wear(const std::string& actor, std::shared_ptr<const Character> character);

  CharacterCatalog& catalog_;
  ShootMemory& memory_;
  NoticeBoard& board_;
  std::mutex mutex_;
  pipeline::Casting casting_;
  bool changed_ = false;
  std::vector<std::string> actors_;
  bool can_retarget_ = true;
};

}  // namespace sinew::server
