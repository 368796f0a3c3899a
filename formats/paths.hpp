#pragma once

#include <algorithm>
#include <filesystem>
#include <string>

namespace sinew::formats {

// A name from a file must not lead out of the output's folder.
inline std::string as_file_name(std::string name) {
  std::ranges::replace_if(
      name,
      [](unsigned char letter) {
        return letter < 128 && std::isalnum(letter) == 0 && letter != '-';
      },
      '_');
  return name;
}

// False too for a name that no file can have, such as one that is too long.
inline bool is_there(const std::filesystem::path& path) {
  std::error_code error;
  return exists(path, error);
}

// A path that a person wrote in the file `owner`, perhaps with Windows's slashes.
inline std::filesystem::path path_beside(const std::filesystem::path& owner, std::string name) {
  std::ranges::replace(name, '\\', '/');
  return (owner.parent_path() / name).lexically_normal();
}

}  // namespace sinew::formats
