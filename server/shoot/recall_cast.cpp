#include "server/shoot/recall_cast.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "server/desk/cast_files.hpp"

namespace sinew::server {

std::vector<Notice> recall_cast(const Remembered& remembered, const std::filesystem::path& folder,
                                bool chooses_actors, CharacterCatalog& catalog, Show& show) {
  std::vector<Notice> notices;
  pipeline::LiveSetup& setup = show.setup;
  if (show.baked_clip || !setup.casting.common || setup.casting.common->bones.empty())
    return notices;
  const auto attempt = [&](const char* noun, const std::string& subject,
                           const std::function<void()>& recall) {
    const std::string what =
        fmt::format("the {} {}{}", noun, noun == std::string_view("character") ? "of " : "",
                    subject.empty() ? "everyone" : subject);
    try {
      recall();
      spdlog::info("as before: {}", what);
    } catch (const std::exception& error) {
      notices.push_back({fmt::format("cast_{}_missing", noun), subject,
                         fmt::format("{} has not come back: {}", what, error.what())});
    }
  };
  if (chooses_actors) {
    for (const std::string& name : remembered.actors) {
      if (std::ranges::count(setup.actors, name, &Actor::name) == 0)
        attempt("actor", name, [&] { setup.actors.push_back(kept_actor(folder, name)); });
    }
    setup.strangers = remembered.tracks_strangers.value_or(setup.strangers);
  }
  for (const std::string& name : remembered.props) {
    if (!setup.performer && std::ranges::count(setup.props, name, &Prop::name) == 0)
      attempt("prop", name, [&] { setup.props.push_back(kept_prop(folder, name)); });
  }
  for (const auto& entry : remembered.characters) {
    const std::string& actor = entry.first;
    attempt("character", actor, [&] {
      auto character = catalog.load(entry.second.character, entry.second.bones);
      if (actor.empty()) {
        setup.casting = {std::move(character)};
      } else {
        setup.casting.own[actor] = std::move(character);
      }
    });
  }
  return notices;
}

}  // namespace sinew::server
