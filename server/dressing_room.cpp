#include "server/dressing_room.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace sinew {

void DressingRoom::dress(const std::string& actor, std::shared_ptr<const Character> character) {
  const std::scoped_lock lock(mutex_);
  if (!can_retarget_) {
    throw std::invalid_argument(
        "a motion is being played on its own skeleton; serve it with --character");
  }
  if (actor.empty()) {
    wardrobe_ = {std::move(character)};
  } else if (std::ranges::find(actors_, actor) != actors_.end()) {
    wardrobe_.own[actor] = std::move(character);
  } else {
    throw std::invalid_argument(
        fmt::format("there is no actor named {}; there are: {}", actor, fmt::join(actors_, ", ")));
  }
  changed_ = true;
}

void DressingRoom::set_cast(const std::vector<DressedActor>& cast) {
  const std::scoped_lock lock(mutex_);
  actors_.clear();
  for (const DressedActor& member : cast) {
    actors_.push_back(member.actor.name);
    can_retarget_ = !member.character->bones.empty();
  }
}

std::optional<Wardrobe> DressingRoom::take_wardrobe() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(changed_, false) ? std::optional(wardrobe_) : std::nullopt;
}

}  // namespace sinew
