#pragma once

#include "formats/character/gltf/accessors.hpp"

namespace sinew::formats {

inline constexpr const char* kMeshoptExtension = "EXT_meshopt_compression";
inline constexpr const char* kDracoExtension = "KHR_draco_mesh_compression";

// The contents of a buffer view, from its meshopt extension and the bytes that this names.
std::string unpack_meshopt(const JsonField& extension, std::string_view packed);

// The contents of a Draco primitive's accessors, by their indices.
std::map<std::size_t, GltfArray> unpack_draco(const JsonField& primitive, std::string_view packed);

}  // namespace sinew::formats
