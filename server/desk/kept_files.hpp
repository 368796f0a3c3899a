#pragma once

#include <filesystem>
#include <string>
#include <vector>

// The files that the desk writes. All of these may throw FileError.
namespace sinew::server {

// Copies a file, if there is one, to earlier/NAME-DATE-TIME beside it.
void keep_earlier(const std::filesystem::path& path);

// Whole or not at all. A file that it replaces keeps its permissions, and any link to it.
void replace_file(const std::filesystem::path& path, const std::string& text);

// NAME.toml in the folder. Throws std::invalid_argument for a name that no file can have.
std::filesystem::path named_file(const std::filesystem::path& folder, const std::string& name);

// The names of those, in order; none if there is no such folder.
std::vector<std::string> names_of_files(const std::filesystem::path& folder);

}  // namespace sinew::server
