#include "server/control_desk.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "pipeline/load_character.hpp"

namespace sinew {

void ControlDesk::obey(const Command& command) {
  const auto& dress = std::get<SetCharacter>(command);
  const auto character = load_live_character(dress.character, dress.bones);
  const std::scoped_lock lock(mutex_);
  if (!can_retarget_) {
    throw std::runtime_error(
        "a motion is being played on its own skeleton; serve it with --character");
  }
  if (dress.actor.empty()) {
    wardrobe_ = {character};
  } else if (std::ranges::find(actors_, dress.actor) != actors_.end()) {
    wardrobe_.own[dress.actor] = character;
  } else {
    throw std::runtime_error(fmt::format("there is no actor named {}; there are: {}", dress.actor,
                                         fmt::join(actors_, ", ")));
  }
  changed_ = true;
}

void ControlDesk::set_cast(const std::vector<DressedActor>& cast) {
  const std::scoped_lock lock(mutex_);
  actors_.clear();
  for (const DressedActor& member : cast) {
    actors_.push_back(member.actor.name);
    can_retarget_ = !member.character->bones.empty();
  }
}

std::optional<Wardrobe> ControlDesk::take_wardrobe() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(changed_, false) ? std::optional(wardrobe_) : std::nullopt;
}

}  // namespace sinew
