#include "server/takes/character_catalog.hpp"

#include <spdlog/spdlog.h>

#include "formats/character/look.hpp"
#include "formats/character/scene_file.hpp"
#include "formats/file.hpp"
#include "formats/text/redact.hpp"
#include "pipeline/load_character.hpp"
#include "platform/text.hpp"
#include "platform/url.hpp"
#include "server/net/http.hpp"
#include "sim/characters.hpp"

namespace sinew::server {
namespace {

// Viewers know a character by its name, and are told no path.
template <class Work>
auto under_its_name(const std::string& name, const Work& work) {
  try {
    return work();
  } catch (const formats::FileError& error) {
    throw formats::FileError(name, formats::without_places(error.cause()));
  }
}

}  // namespace

std::string route_to_character(const std::string& name) {
  return std::string(kCharactersRoute) + "/" + platform::percent_encoded(name);
}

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
  return route_to_character(entries_.try_emplace(name_for(entry.source), entry).first->first);
}

std::string CharacterCatalog::offer_character(const std::string& name_or_path,
                                              const std::filesystem::path& bones) {
  return offer({name_or_path, bones});
}

std::string CharacterCatalog::offer_model(const std::filesystem::path& path) {
  formats::read_prop_model(path);
  return offer({path, {}, true});
}

void CharacterCatalog::offer_finished(const std::string& name, const std::filesystem::path& glb) {
  const std::scoped_lock lock(mutex_);
  entries_[name] = {.source = glb, .is_model = true, .is_finished = true};
}

void CharacterCatalog::withdraw(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  entries_.erase(name);
}

bool CharacterCatalog::can_be_worn(const std::string& name) {
  std::unique_lock lock(mutex_);
  const Entry found = entries_.contains(name) ? entries_[name] : Entry{.is_model = true};
  lock.unlock();
  if (found.is_model || found.character) return !found.is_model;
  if (!formats::is_character_format(found.source)) return true;
  std::error_code absent;
  const auto written = std::filesystem::last_write_time(found.source, absent);
  if (found.checked && found.checked->first == written) return found.checked->second;
  bool is_wearable = false;
  try {
    is_wearable = pipeline::load_character(found.source, found.bones).format != "vrma";
  } catch (const formats::FileError& error) {
    spdlog::warn("it is not offered to viewers: {}", error.what());
  }
  lock.lock();
  entries_[name].checked = {written, is_wearable};
  return is_wearable;
}

std::vector<std::string> CharacterCatalog::names() {
  look_in_folder();
  std::vector<std::string> names;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [name, entry] : entries_) names.push_back(name);
  }
  std::erase_if(names, [&](const std::string& name) { return !can_be_worn(name); });
  return names;
}

bool CharacterCatalog::has(const std::string& name) {
  look_in_folder();
  const std::scoped_lock lock(mutex_);
  return entries_.contains(name);
}

std::string CharacterCatalog::source_of(const std::string& name_or_path) {
  std::error_code absent;
  return !std::filesystem::is_regular_file(name_or_path, absent) && has(name_or_path)
             ? entry(name_or_path).source
             : name_or_path;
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
  if (found.is_finished) throw HttpError(404, "There is no such character.");
  const auto loaded = under_its_name(
      name, [&] { return pipeline::load_live_character(found.source, found.bones); });
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<const Character>& kept = entries_[name].character;
  if (!kept) kept = loaded;
  return kept;
}

std::shared_ptr<const std::string> CharacterCatalog::glb(const std::string& name) {
  const Entry found = entry(name);
  if (found.glb) return found.glb;
  const auto bytes = std::make_shared<std::string>(under_its_name(name, [&] {
    if (found.is_finished) return formats::read_file(found.source, formats::kMostCharacterBytes);
    return formats::character_as_glb(found.is_model
                                         ? formats::read_prop_model(found.source)
                                         : pipeline::load_character(found.source, found.bones));
  }));
  if (found.is_finished) return bytes;
  const std::scoped_lock lock(mutex_);
  return entries_[name].glb = bytes;
}

std::shared_ptr<const std::string> CharacterCatalog::look(const std::string& name) {
  const Entry found = entry(name);
  if (found.look) return found.look;
  const auto bytes = std::make_shared<std::string>(under_its_name(name, [&] {
    if (found.is_finished)
      return formats::read_file(found.source + ".look", formats::kMostCharacterBytes);
    return formats::look_of(found.is_model ? formats::read_prop_model(found.source)
                                           : formats::with_morph_targets(pipeline::load_character(
                                                 found.source, found.bones)));
  }));
  if (found.is_finished) return bytes;
  const std::scoped_lock lock(mutex_);
  return entries_[name].look = bytes;
}

std::string CharacterCatalog::route_of(const Character& character) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, entry] : entries_) {
    if (entry.character.get() == &character) return route_to_character(name);
  }
  return {};
}

}  // namespace sinew::server
