#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <string>
#include <vector>

// Which parts of a rig's TOML mean something, for its reader and its writer.
namespace sinew::formats {

struct CameraTable {
  // The camera's, unless the table gives another.
  std::string name;
  const toml::table* table = nullptr;
  // Where it is.
  const toml::table* parent = nullptr;
  std::string key;
};

// In the file's order.
std::vector<CameraTable> camera_tables(const toml::table& file);

// Other programs and people keep keys of their own in a rig, so none is refused. This names those
// that look like one of Sinew's, misspelt or in the wrong table.
void warn_of_stray_rig_keys(const std::filesystem::path& path, const toml::table& file);

}  // namespace sinew::formats
