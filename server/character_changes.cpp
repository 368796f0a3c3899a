#include "server/character_changes.hpp"
#include "formats/paths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace sinew::server {

void CharacterChanges::set_character(const std::string& actor, const std::string& name_or_path,
                                     const std::filesystem::path& bones) {
  wear(actor, catalog_.load(name_or_path, bones));
  const std::filesystem::path source = catalog_.source_of(name_or_path);
  memory_.change([&](Remembered& all) {
    std::erase_if(all.characters, [&](const auto& worn) {
      const bool is_replaced = actor.empty() || worn.first == actor;
      if (is_replaced)
        board_.post(std::array{
            Notice{"cast_character_missing", worn.first, "another character is worn", true}});
      return is_replaced;
    });
    all.characters[actor] = {
        formats::is_there(source) ? absolute(source).lexically_normal() : source,
        bones.empty() ? bones : absolute(bones).lexically_normal()};
  });
}

void CharacterChanges::hand_over(const std::string& from, const std::string& to,
                                 std::shared_ptr<const Character> character) {
  wear(to, std::move(character));
  memory_.change([&](Remembered& all) {
    if (auto worn = all.characters.extract(from)) all.characters[to] = std::move(worn.mapped());
  });
}

void CharacterChanges::wear(const std::string& actor, std::shared_ptr<const Character> character) {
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
