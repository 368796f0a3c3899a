#include "server/takes/take_index.hpp"

#include "formats/take/take_contents.hpp"
#include "formats/take/take_file.hpp"
#include "platform/files.hpp"
#include "platform/url.hpp"
#include "proto/address.hpp"
#include "server/takes/take_folder.hpp"

namespace sinew::server {
namespace {

// Nothing unless it is a regular file.
std::optional<std::int64_t> inode_of(const std::filesystem::path& path) {
  std::error_code absent;
  const auto id =
      is_regular_file(symlink_status(path, absent)) ? platform::file_id(path) : std::nullopt;
  return id ? std::optional<std::int64_t>(id->inode) : std::nullopt;
}

}  // namespace

std::set<std::string> characters_in(const v1::Scene& scene) {
  std::set<std::string> names;
  const auto add = [&](const std::string& route) {
    if (!route.empty()) names.insert(platform::percent_decoded(route.substr(route.rfind('/') + 1)));
  };
  for (const v1::Actor& actor : scene.actors()) add(actor.character_file());
  for (const auto& object : scene.scenery().objects()) add(object.model_file());
  return names;
}

std::vector<std::string> TakeIndex::names() const {
  std::vector<std::string> names;
  if (std::error_code ignored; !is_directory(folder_, ignored)) return names;
  names = other_takes_in(folder_);
  for (const std::filesystem::path& path : formats::takes_in(folder_)) names.push_back(path.stem());
  return names;
}

SharedTake TakeIndex::identify(const std::string& name) {
  const std::filesystem::path path = existing_take(folder_, name);
  return {name, formats::TakeFile(path).header().started_unix_s, inode_of(path).value_or(0)};
}

std::optional<TakeIndex::Entry> TakeIndex::entry(const std::string& name) {
  const std::filesystem::path path = take_file_named(folder_, name);
  const std::optional<std::int64_t> inode = inode_of(path);
  std::error_code ignored;
  const auto written = last_write_time(path, ignored);
  std::unique_lock lock(mutex_);
  if (folder_.empty() || !inode) {
    entries_.erase(name);
    return std::nullopt;
  }
  std::optional<Entry> known;
  if (const auto found = entries_.find(name);
      found != entries_.end() && found->second.take.inode == inode) {
    known = found->second;
  }
  if (known && known->written == written) return known;
  lock.unlock();
  Entry fresh{{name, {}, *inode}, written};
  try {
    fresh.take.started_unix_s = formats::TakeFile(path).header().started_unix_s;
  } catch (const formats::FileError&) {
    // A slow commit must not send the take's viewers away.
    return known;
  }
  if (known && known->take.started_unix_s == fresh.take.started_unix_s) {
    fresh.characters = known->characters;
  }
  lock.lock();
  return entries_[name] = fresh;
}

double TakeIndex::started_unix_s(const std::string& name) {
  const std::optional<Entry> found = entry(name);
  return found ? found->take.started_unix_s.value_or(0) : 0;
}

std::optional<SharedTake> TakeIndex::find(const SharedTake& shared) {
  const std::optional<Entry> named = entry(shared.name);
  if (!shared.started_unix_s) {
    const bool fits = named && named->take.started_unix_s <= shared.shared_before_unix_s;
    return fits ? std::optional(named->take) : std::nullopt;
  }
  const auto is_same = [&](const std::optional<Entry>& other) {
    return other && other->take.started_unix_s == shared.started_unix_s;
  };
  if (is_same(named) && named->take.inode == shared.inode) return named->take;
  // Of several copies, only one is shared: the very file, or else the one with its name.
  std::vector<SharedTake> copies;
  for (const std::string& name : names()) {
    const std::optional<Entry> other = entry(name);
    if (!is_same(other)) continue;
    if (other->take.inode == shared.inode) return other->take;
    copies.push_back(other->take);
  }
  if (is_same(named)) return named->take;
  return copies.size() == 1 ? std::optional(copies.front()) : std::nullopt;
}

std::set<std::string> TakeIndex::characters(const std::string& name) {
  std::optional<Entry> found = entry(name);
  if (!found) return {};
  if (!found->has_all_scenes) {
    try {
      const formats::TakeFile take(take_file_named(folder_, name));
      if (take.header().started_unix_s != found->take.started_unix_s) return {};
      for (const std::int64_t frame : take.cast_frames()) {
        if (!found->characters.contains(frame)) {
          found->characters[frame] = characters_in(take.scene(frame));
        }
      }
    } catch (const formats::FileError&) {
      return {};
    }
    found->has_all_scenes = true;
    const std::scoped_lock lock(mutex_);
    entries_[name] = *found;
  }
  std::set<std::string> all;
  for (const auto& [frame, names] : found->characters) all.insert(names.begin(), names.end());
  return all;
}

}  // namespace sinew::server
