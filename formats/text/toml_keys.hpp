#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <optional>
#include <span>
#include <string>

// Keys that were probably meant to be others.
namespace sinew::formats {

// The known key that is a slip or two of the keyboard from `key`, in any letter case.
std::optional<std::string_view> likely_key(std::string_view key,
                                           std::span<const std::string_view> known);

// "; did you mean KEY?", or nothing.
std::string key_hint(std::string_view key, std::span<const std::string_view> known);

// Both log their warning once, however often a file is read.
void warn_once(const std::string& line);
void warn_at_line(const std::filesystem::path& path, const toml::source_region& place,
                  const std::string& text);

// For files in which people and other programs may keep keys of their own: it names those that are
// close to a known key which the table lacks.
void warn_of_misspelt_keys(const std::filesystem::path& path, const toml::table& table,
                           std::span<const std::string_view> known);

}  // namespace sinew::formats
