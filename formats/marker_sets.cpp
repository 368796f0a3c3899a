#include "formats/marker_sets.hpp"

#include <toml++/toml.h>

#include <stdexcept>

#include "core/body/figure.hpp"

namespace sinew {
namespace {

WornMarker marker_of_set(std::string name, const toml::table& entry, bool mirrored) {
  const std::string bone = entry["bone"].value<std::string>().value();
  const auto offset = [&](std::size_t axis) {
    return entry["offset"][axis].value<double>().value();
  };
  return {std::move(name), human_figure().index_of(mirrored ? twin_name(bone) : bone),
          Vec3(mirrored ? -offset(0) : offset(0), offset(1), offset(2))};
}

MarkerSet parse_marker_set(std::string_view text) {
  const toml::table file = toml::parse(text);
  MarkerSet set{file["name"].value<std::string>().value(), {}};
  for (const auto& [name, entry] : *file["single"].as_table()) {
    set.markers.push_back(marker_of_set(std::string(name), *entry.as_table(), false));
  }
  for (const auto& [name, entry] : *file["paired"].as_table()) {
    set.markers.push_back(marker_of_set("L" + std::string(name), *entry.as_table(), false));
    set.markers.push_back(marker_of_set("R" + std::string(name), *entry.as_table(), true));
  }
  return set;
}

}  // namespace

const std::vector<MarkerSet>& built_in_marker_sets() {
  static const std::vector<MarkerSet> sets = [] {
    std::vector<MarkerSet> parsed;
    for (const char* text : {
#include "marker_set_texts.inc"
         }) {
      parsed.push_back(parse_marker_set(text));
    }
    return parsed;
  }();
  return sets;
}

const MarkerSet& built_in_marker_set(std::string_view name) {
  for (const MarkerSet& set : built_in_marker_sets()) {
    if (set.name == name) return set;
  }
  throw std::invalid_argument("there is no built-in marker set named " + std::string(name));
}

}  // namespace sinew
