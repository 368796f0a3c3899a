#include "server/access/scopes.hpp"

#include <ranges>

#include "platform/text.hpp"
#include "proto/messages.hpp"
#include "server/access/access.hpp"

namespace sinew::server {

void Scopes::set_live_scene(SharedPacket scene) {
  const std::scoped_lock lock(mutex_);
  live_scene_ = std::move(scene);
  live_characters_.reset();
}

// The stages' thread sets the scene, and must not wait while it is parsed.
std::set<std::string> Scopes::live_characters() {
  std::unique_lock lock(mutex_);
  if (live_characters_) return *live_characters_;
  const SharedPacket scene = live_scene_;
  lock.unlock();
  v1::Update update;
  if (scene) proto::parse_bytes(scene->whole(), update);
  std::set<std::string> names = characters_in(update.scene());
  lock.lock();
  if (scene == live_scene_) live_characters_ = names;
  return names;
}

v1::Access Scopes::narrowed(const StoredToken& token, const v1::Access& parent) {
  const v1::Access& own = token.access;
  v1::Access access = own;
  access.clear_rights();
  for (const std::string& right : own.rights()) {
    if (has_right(parent, right)) access.add_rights(right);
  }
  access.set_live(own.live() && parent.live());
  access.set_all_takes(own.all_takes() && parent.all_takes());
  access.set_all_characters(own.all_characters() && parent.all_characters());
  for (const SharedTake& shared : token.takes) {
    const std::optional<SharedTake> take = takes_.find(shared);
    if (!take || !covers_take(parent, platform::as_utf8(take->name))) continue;
    access.add_takes(platform::as_utf8(take->name));
    access.add_takes_started_unix_s(*take->started_unix_s);
    access.add_takes_shared_as(shared.name);
  }
  const std::vector<std::string> characters =
      characters_among(parent, {own.characters().begin(), own.characters().end()});
  access.mutable_characters()->Assign(characters.begin(), characters.end());
  return access;
}

v1::Access Scopes::resolve(const std::vector<StoredToken>& lineage) {
  v1::Access access = full_access();
  for (const StoredToken& token : std::views::reverse(lineage)) access = narrowed(token, access);
  return access;
}

std::vector<std::string> Scopes::characters_among(const v1::Access& access,
                                                  std::vector<std::string> names) {
  if (access.all_characters()) return names;
  std::set<std::string> missing(names.begin(), names.end());
  const auto reach = [&](const auto& reached) {
    for (const std::string& name : reached) missing.erase(name);
  };
  reach(access.characters());
  if (!missing.empty() && access.live()) reach(live_characters());
  std::vector<std::string> takes(access.takes().begin(), access.takes().end());
  if (!missing.empty() && access.all_takes()) takes = takes_.names();
  for (const std::string& take : takes) {
    if (!missing.empty()) reach(takes_.characters(take));
  }
  std::erase_if(names, [&](const std::string& name) { return missing.contains(name); });
  return names;
}

void Scopes::require_character(const v1::Access& access, const std::string& name) {
  if (characters_among(access, {name}).empty()) {
    throw HttpError(403, "The token is not for this character.");
  }
}

}  // namespace sinew::server
