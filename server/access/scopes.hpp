#pragma once

#include "server/stream/packet.hpp"
#include "server/takes/take_index.hpp"

namespace sinew::server {

// Which takes and characters a token reaches at present. Any thread may call it.
class Scopes {
 public:
  // The folder of takes may be empty.
  explicit Scopes(const std::filesystem::path& takes) : takes_(takes) {}

  TakeIndex& takes() { return takes_; }
  void set_live_scene(SharedPacket scene);

  // What the first token allows, as far as each of its ancestors, which follow it, does too.
  v1::Access resolve(const std::vector<StoredToken>& lineage);

  // Those of `names` that were chosen for the token, or are in its takes or in its live capture.
  std::vector<std::string> characters_among(const v1::Access& access,
                                            std::vector<std::string> names);
  // Throws an HttpError of 403, whether there is such a character or not.
  void require_character(const v1::Access& access, const std::string& name);

 private:
  v1::Access narrowed(const StoredToken& token, const v1::Access& parent);
  std::set<std::string> live_characters();

  TakeIndex takes_;
  std::mutex mutex_;
  SharedPacket live_scene_;
  // Of that scene, once they are wanted.
  std::optional<std::set<std::string>> live_characters_;
};

}  // namespace sinew::server
