#pragma once

#include <filesystem>
#include <string>

#include "formats/actor_file.hpp"
#include "formats/prop_file.hpp"
#include "server/desk/kept_files.hpp"

namespace sinew::server {

// The actors and props that a desk keeps in its folder. Each has its file's name.

inline constexpr const char* kActorsFolder = "actors";
inline constexpr const char* kPropsFolder = "props";

inline Actor kept_actor(const std::filesystem::path& folder, const std::string& name) {
  Actor actor = formats::read_actor(named_file(folder / kActorsFolder, name));
  actor.name = name;
  return actor;
}

inline Prop kept_prop(const std::filesystem::path& folder, const std::string& name) {
  Prop prop = formats::read_prop(named_file(folder / kPropsFolder, name));
  prop.name = name;
  return prop;
}

}  // namespace sinew::server
