#include "server/takes/character_catalog.hpp"

#include "formats/character/look.hpp"
#include "formats/character/scene_file.hpp"
#include "pipeline/load_character.hpp"
#include "platform/text.hpp"
#include "platform/url.hpp"
#include "server/net/http.hpp"
#include "sim/characters.hpp"

namespace sinew::server {
namespace {

std::string route_to(const std::string& name) {
  return std::string(kCharactersRoute) + "/" + platform::percent_encoded(name);
}

}  // namespace

void CharacterCatalog::look_in_folder() {
  std::map<std::string, Entry> found;
  for (const std::string_view name : sim::kBuiltInCharacters)
    found[std::string(name)].source = name;
  std::error_code ignored;
  for (const auto& file : std::filesystem::directory_iterator(folder_, ignored)) {
    if (formats::is_character_format(file.path())) {
      found[platform::as_utf8(file.path().filename().string())].source = file.path();
    }
  }
  const std::scoped_lock lock(mutex_);
  entries_.merge(found);
}

std::shared_ptr<const Character> CharacterCatalog::load(const std::string& name_or_path,
                                                        const std::filesystem::path& bones) {
  look_in_folder();
  std::unique_lock lock(mutex_);
  const auto listed = entries_.find(name_or_path);
  Entry worn{listed == entries_.end() ? name_or_path : listed->second.source, bones};
  lock.unlock();
  if (std::error_code ignored; std::filesystem::is_regular_file(name_or_path, ignored)) {
    worn.source = name_or_path;
  }
  worn.character = pipeline::load_live_character(worn.source, bones);
  lock.lock();
  entries_[name_for(worn.source)] = worn;
  return worn.character;
}

std::string CharacterCatalog::name_for(const std::string& source) const {
  const std::string own_name = platform::as_utf8(std::filesystem::path(source).filename().string());
  std::string name = own_name;
  for (int number = 2; entries_.contains(name) && entries_.at(name).source != source; ++number) {
    name = std::to_string(number) + "-" + own_name;
  }
  return name;
}

std::string CharacterCatalog::offer(const Entry& entry) {
  const std::scoped_lock lock(mutex_);
  return route_to(entries_.try_emplace(name_for(entry.source), entry).first->first);
}

std::string CharacterCatalog::offer_character(const std::string& name_or_path,
                                              const std::filesystem::path& bones) {
  return offer({name_or_path, bones});
}

std::string CharacterCatalog::offer_model(const std::filesystem::path& path) {
  formats::read_prop_model(path);
  return offer({path, {}, true});
}

std::vector<std::string> CharacterCatalog::names() {
  look_in_folder();
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  for (const auto& [name, entry] : entries_) {
    if (!entry.is_model) names.push_back(name);
  }
  return names;
}

CharacterCatalog::Entry CharacterCatalog::entry(const std::string& name) {
  look_in_folder();
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(name);
  if (found == entries_.end()) throw HttpError(404, "There is no such character.");
  return found->second;
}

std::shared_ptr<const Character> CharacterCatalog::character(const std::string& name) {
  const Entry found = entry(name);
  if (found.character) return found.character;
  const auto loaded = pipeline::load_live_character(found.source, found.bones);
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const Character>& kept = entries_[name].character;
  if (!kept) kept = loaded;
  return kept;
}

std::shared_ptr<const std::string> CharacterCatalog::glb(const std::string& name) {
  const Entry found = entry(name);
  if (found.glb) return found.glb;
  const auto bytes = std::make_shared<std::string>(formats::character_as_glb(
      found.is_model ? formats::read_prop_model(found.source)
                     : pipeline::load_character(found.source, found.bones)));
  const std::scoped_lock lock(mutex_);
  return entries_[name].glb = bytes;
}

std::shared_ptr<const std::string> CharacterCatalog::look(const std::string& name) {
  const Entry found = entry(name);
  if (found.look) return found.look;
  const auto bytes = std::make_shared<std::string>(formats::look_of(
      found.is_model
          ? formats::read_prop_model(found.source)
          : formats::with_morph_targets(pipeline::load_character(found.source, found.bones))));
  const std::scoped_lock lock(mutex_);
  return entries_[name].look = bytes;
}

std::string CharacterCatalog::route_of(const Character& character) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, entry] : entries_) {
    if (entry.character.get() == &character) return route_to(name);
  }
  return {};
}

}  // namespace sinew::server
