#include "formats/calibration/rig_tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/text/toml_keys.hpp"
#include "formats/text/words.hpp"

namespace sinew::formats {
namespace {

constexpr auto kCameraKeys = std::to_array<std::string_view>(
    {"name",          "size",      "matrix",    "distortions",  "rotation",   "translation",
     "fisheye",       "source",    "rate",      "pixel_format", "exposure_s", "gain",
     "trigger",       "controls",  "threshold", "masks",        "backend",    "lighting",
     "marker_colour", "readout_s", "offset_s",  "rotation_tag"});
constexpr auto kSettingKeys = std::span(kCameraKeys).last<14>();
constexpr auto kMetadataKeys = std::to_array<std::string_view>({"version", "up"});
constexpr auto kRigTableKeys = std::to_array<std::string_view>({"metadata"});

// Other words for a key, which are too unlike it to be found as slips.
constexpr auto kKeySynonyms =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"fps", "rate"},
                                                                  {"frame_rate", "rate"},
                                                                  {"framerate", "rate"},
                                                                  {"format", "pixel_format"},
                                                                  {"fourcc", "pixel_format"},
                                                                  {"trigger_mode", "trigger"},
                                                                  {"thresh", "threshold"}});

// Any of these makes a camera, so that a misspelt key is an error and not a camera less.
bool is_camera_table(const toml::table& table) {
  return (table.contains("size") && table.contains("source")) ||
         std::ranges::any_of(std::array{"matrix", "distortions", "rotation", "translation"},
                             [&](const char* key) { return table.contains(key); });
}

void warn_of_misplaced(const std::filesystem::path& path, const toml::table& table,
                       std::span<const std::string_view> keys, const char* place) {
  for (const std::string_view key : keys) {
    if (const toml::node* value = table.get(key); value != nullptr && !value->is_table()) {
      warn_at_line(path, value->source(),
                   fmt::format("{} is ignored here; it belongs in {}", excerpt(key), place));
    }
  }
}

void warn_of_camera_keys(const std::filesystem::path& path, const toml::table& table) {
  warn_of_misplaced(path, table, kMetadataKeys, "[metadata]");
  std::vector<std::string_view> known(kCameraKeys.begin(), kCameraKeys.end());
  // Caliscope has an `exposure` of its own, and no `source`.
  if (table.contains("exposure") && !table.contains("source")) std::erase(known, "exposure_s");
  warn_of_misspelt_keys(path, table, known);
  if (!table.contains("source")) return;
  for (const auto& [wrong, right] : kKeySynonyms) {
    if (!table.contains(wrong) || table.contains(right)) continue;
    warn_at_line(path, table.get(wrong)->source(),
                 fmt::format("{} is ignored; did you mean {}?", excerpt(wrong), right));
  }
}

// A camera without a lens has only its size and its source to be known by.
bool is_almost_camera(const toml::table& table) {
  int found = 0;
  for (const auto& [key, value] : table) {
    const auto likely = likely_key(key, kCameraKeys);
    found += likely == "size" || likely == "source" ? 1 : 0;
  }
  return found >= 2;
}

}  // namespace

std::vector<CameraTable> camera_tables(const toml::table& file) {
  std::vector<CameraTable> tables;
  for (const auto& [key, node] : file) {
    if (node.is_table() && is_camera_table(*node.as_table())) {
      tables.push_back({std::string(key), node.as_table(), &file, std::string(key)});
    }
  }
  if (const toml::table* caliscope = file["cameras"].as_table()) {
    for (const auto& [key, node] : *caliscope) {
      if (!node.is_table() || (*node.as_table())["ignore"].value_or(false)) continue;
      tables.push_back({"cam_" + std::string(key), node.as_table(), caliscope, std::string(key)});
    }
  }
  std::ranges::stable_sort(tables, {},
                           [](const CameraTable& one) { return one.table->source().begin.line; });
  return tables;
}

void warn_of_stray_rig_keys(const std::filesystem::path& path, const toml::table& file) {
  const char* const each_camera = "each camera's table";
  warn_of_misspelt_keys(path, file, kRigTableKeys);
  warn_of_misplaced(path, file, kMetadataKeys, "[metadata]");
  warn_of_misplaced(path, file, kSettingKeys, each_camera);
  if (const toml::table* metadata = file["metadata"].as_table()) {
    warn_of_misspelt_keys(path, *metadata, kMetadataKeys);
    warn_of_misplaced(path, *metadata, kSettingKeys, each_camera);
  }
  for (const CameraTable& camera : camera_tables(file)) warn_of_camera_keys(path, *camera.table);
  for (const auto& [key, node] : file) {
    const toml::table* table = node.as_table();
    if (table == nullptr || is_camera_table(*table) || !is_almost_camera(*table)) continue;
    warn_of_misspelt_keys(path, *table, kCameraKeys);
    warn_at_line(path, key.source(),
                 excerpt(key) + " is left out, as a camera needs a size and a source");
  }
}

}  // namespace sinew::formats
