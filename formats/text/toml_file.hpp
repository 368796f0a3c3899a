#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <string>

#include "core/math/types.hpp"

namespace sinew::formats {

// A small TOML file that a person may have edited, in any encoding and with any line ends. Every
// failure is a FileError that names the line.
class TomlFile {
 public:
  explicit TomlFile(const std::filesystem::path& path);
  // For text that was kept inside that file.
  TomlFile(std::filesystem::path path, const std::string& text);

  const toml::table& table() const { return table_; }
  const std::filesystem::path& path() const { return path_; }

  [[noreturn]] void fail(const toml::node& at, const std::string& cause) const;

  // `kind` is what the file should be, as in "a prop".
  void check_version(std::int64_t known, std::string_view kind) const;

  // Three numbers, in metres.
  Vec3 offset(const toml::node& entry, const char* key, double longest_m) const;

 private:
  std::filesystem::path path_;
  toml::table table_;
};

// In UTF-8, with plain line ends. Throws FileError.
std::string read_toml_text(const std::filesystem::path& path);

std::string toml_string(std::string_view text);
// To a hundredth of a millimetre.
std::string toml_offset(const Vec3& offset);

}  // namespace sinew::formats
