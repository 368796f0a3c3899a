#pragma once

#include <memory>

#include "formats/character/gltf/field.hpp"

namespace sinew::formats {

// A glTF file with all that it refers to, as a GLB holds it: every buffer view lies in `binary`,
// and every image in a view. Whatever else its JSON says is kept.
struct GltfDocument {
  std::filesystem::path path;
  bool was_glb = false;
  std::shared_ptr<const nlohmann::json> json;
  std::string binary;

  JsonField root() const { return {*json, path}; }
  std::string_view view_bytes(const JsonField& reference) const;
};

// Throws FileError.
std::shared_ptr<const GltfDocument> read_gltf_document(const std::filesystem::path& path);

// Adds bytes at a multiple of 4, and says where.
std::size_t append_aligned(std::string& binary, std::string_view bytes);

// What a "data:" URI holds, or the file that a relative one names in or below the folder of `gltf`.
std::string read_uri(const JsonField& uri, const std::filesystem::path& gltf);

}  // namespace sinew::formats
