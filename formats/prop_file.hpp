#pragma once

#include <filesystem>
#include <span>

#include "core/props/prop.hpp"
#include "formats/text/toml_file.hpp"

// A prop as TOML. All of these throw FileError.
namespace sinew::formats {

Prop read_prop(const std::filesystem::path& path);
// From its list of markers, in any file.
Prop read_prop_markers(const TomlFile& file, std::string prop_name, const toml::array& markers);
// No two may share a name.
std::vector<Prop> read_props(std::span<const std::filesystem::path> paths);

std::string prop_text(const Prop& prop);
// These keep the comments and other keys of any prop file that is at the path.
std::string rewritten_prop_text(const Prop& prop, const std::filesystem::path& origin);
void write_prop(const std::filesystem::path& path, const Prop& prop);

}  // namespace sinew::formats
