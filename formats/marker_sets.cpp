#include "formats/marker_sets.hpp"

#include <toml++/toml.h>

#include <stdexcept>

#include "formats/template_file.hpp"

namespace sinew::formats {
namespace {

WornMarker marker_of_set(std::string name, const toml::table& entry, bool mirrored) {
  const std::string bone = entry["bone"].value<std::string>().value();
  const auto offset = [&](std::size_t axis) {
    return entry["offset"][axis].value<double>().value();
  };
  return {std::move(name), human_skeleton().index_of(mirrored ? twin_name(bone) : bone),
          Vec3(mirrored ? -offset(0) : offset(0), offset(1), offset(2))};
}

// Each set twice: by the names that it may have, and by the places that may be marked.
struct BuiltInSets {
  std::vector<MarkerSet> by_name;
  std::vector<SetLayout> by_place;

  void parse(std::string_view text) {
    const toml::table file = toml::parse(text);
    by_name.push_back({file["name"].value<std::string>().value(), {}, human_skeleton()});
    by_place.push_back({by_name.back().name, {}, human_skeleton()});
    for (const auto& [name, entry] : *file["single"].as_table())
      add(marker_of_set(std::string(name), *entry.as_table(), false), *entry.as_table(), true);
    add_pairs(file, "paired", true);
    if (file.contains("added")) add_pairs(file, "added", false);
  }

  void add_pairs(const toml::table& file, std::string_view table, bool in_the_set) {
    for (const auto& [name, node] : *file[table].as_table()) {
      const toml::table& entry = *node.as_table();
      const auto sides = entry.contains("sides") ? entry["sides"] : file["sides"];
      for (std::size_t side = 0; side < 2; ++side) {
        const std::string prefix = sides[side].value_or(std::string(side == 0 ? "L" : "R"));
        add(marker_of_set(prefix + std::string(name), entry, side == 1), entry, in_the_set);
      }
    }
  }

  void add(const WornMarker& marker, const toml::table& entry, bool in_the_set) {
    if (in_the_set) by_name.back().markers.push_back(marker);
    if (entry["alias"].value_or(false)) return;
    Site& site = by_place.back().sites.emplace_back(Site{marker});
    site.worn = entry["worn"].value_or(site.worn);
    for (int axis = 0; axis < 3; ++axis)
      site.slack[axis] = entry["slack"][axis].value_or(site.slack[axis]);
  }
};

const BuiltInSets& built_in_sets() {
  static const BuiltInSets sets = [] {
    BuiltInSets parsed;
    for (const char* text : {
#include "marker_set_texts.inc"
         }) {
      parsed.parse(text);
    }
    return parsed;
  }();
  return sets;
}

}  // namespace

const std::vector<MarkerSet>& built_in_marker_sets() { return built_in_sets().by_name; }

const std::vector<SetLayout>& built_in_set_layouts() { return built_in_sets().by_place; }

const MarkerSet& built_in_marker_set(std::string_view name) {
  for (const MarkerSet& set : built_in_marker_sets()) {
    if (set.name == name) return set;
  }
  throw std::invalid_argument("there is no built-in marker set named " + std::string(name));
}

}  // namespace sinew::formats
