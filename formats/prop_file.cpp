#include "formats/prop_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/props/prop_match.hpp"
#include "formats/file.hpp"
#include "formats/output/run_files.hpp"
#include "formats/text/toml_file.hpp"
#include "formats/text/toml_keys.hpp"
#include "formats/text/toml_merge.hpp"

namespace sinew::formats {
namespace {

constexpr std::int64_t kPropVersion = 1;
constexpr double kLongestPropOffsetM = 10;
constexpr auto kPropKeys = std::to_array<std::string_view>({"version", "name", "markers"});
constexpr auto kPropMarkerKeys = std::to_array<std::string_view>({"name", "offset"});

}  // namespace

Prop read_prop(const std::filesystem::path& path) {
  const TomlFile file(path);
  warn_of_misspelt_keys(file.path(), file.table(), kPropKeys);
  file.check_version(kPropVersion, "a prop");
  const toml::array* markers = file.table()["markers"].as_array();
  if (markers == nullptr || file.table().contains("bones")) {
    throw FileError(path, "this is no prop file; make one with `sinew prop`");
  }
  return read_prop_markers(file, file.table()["name"].value_or(path.stem().string()), *markers);
}

Prop read_prop_markers(const TomlFile& file, std::string prop_name, const toml::array& markers) {
  if (markers.size() < 3 || markers.size() > Prop::kMostMarkers) {
    file.fail(markers, fmt::format("a prop has 3 to {} markers, not {}", Prop::kMostMarkers,
                                   markers.size()));
  }
  Prop prop{std::move(prop_name)};
  for (const toml::node& entry : markers) {
    if (entry.is_table()) warn_of_misspelt_keys(file.path(), *entry.as_table(), kPropMarkerKeys);
    const auto name = toml::node_view(entry)["name"].value<std::string>();
    if (!name) file.fail(entry, "a marker needs a name and an offset");
    if (std::ranges::count(prop.marker_names, *name) > 0) {
      file.fail(entry, "there is already a marker named " + *name);
    }
    prop.marker_names.push_back(*name);
    prop.offsets.push_back(file.offset(entry, "offset", kLongestPropOffsetM));
  }
  if (!spans_a_plane(prop.offsets)) file.fail(markers, "the markers are all in a line");
  return prop;
}

std::vector<Prop> read_props(std::span<const std::filesystem::path> paths) {
  std::vector<Prop> props;
  for (const std::filesystem::path& path : paths) {
    Prop prop = read_prop(path);
    if (std::ranges::count(props, prop.name, &Prop::name) > 0) {
      throw FileError(path, "another prop is also named " + prop.name + ": change `name` in one");
    }
    props.push_back(std::move(prop));
  }
  return props;
}

std::string prop_text(const Prop& prop) {
  std::string text = fmt::format(
      "# A Sinew prop. Offsets are in metres; add the same to all to move its origin.\n"
      "version = {}\nname = {}\n\nmarkers = [\n",
      kPropVersion, toml_string(prop.name));
  for (std::size_t m = 0; m < prop.offsets.size(); ++m) {
    text += fmt::format("  {{ name = {}, offset = {} }},\n", toml_string(prop.marker_names[m]),
                        toml_offset(prop.offsets[m]));
  }
  return text + "]\n";
}

std::string rewritten_prop_text(const Prop& prop, const std::filesystem::path& origin) {
  try {
    Prop earlier = read_prop(origin);
    // It may have come from the file's name.
    earlier.name.clear();
    return merge_toml(read_toml_text(origin), prop_text(earlier), prop_text(prop));
  } catch (const FileError&) {
    return prop_text(prop);
  }
}

void write_prop(const std::filesystem::path& path, const Prop& prop) {
  note_update(path);
  write_file(path, rewritten_prop_text(prop, path));
}

}  // namespace sinew::formats
