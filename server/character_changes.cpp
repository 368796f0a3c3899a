#include "server/character_changes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace sinew::server {

void CharacterChanges::set_character(const std::string& actor,
                                     std::shared_ptr<const Character> character) {
  const std::scoped_lock lock(mutex_);
  if (!can_retarget_) {
    throw std::invalid_argument(
        "a motion is being played on its own skeleton; serve it with --character");
  }
  if (actor.empty()) {
    casting_ = {std::move(character)};
  } else if (std::ranges::find(actors_, actor) != actors_.end()) {
    casting_.own[actor] = std::move(character);
  } else {
    throw std::invalid_argument(
        fmt::format("there is no actor named {}; there are: {}", actor, fmt::join(actors_, ", ")));
  }
  changed_ = true;
}

void CharacterChanges::set_cast(const std::vector<pipeline::DrivingActor>& cast) {
  const std::scoped_lock lock(mutex_);
  actors_.clear();
  for (const pipeline::DrivingActor& member : cast) {
    actors_.push_back(member.actor.name);
    can_retarget_ = !member.character->bones.empty();
  }
}

std::optional<pipeline::Casting> CharacterChanges::take_casting() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(changed_, false) ? std::optional(casting_) : std::nullopt;
}

}  // namespace sinew::server
