#pragma once

#include "formats/fbx/record.hpp"

namespace sinew::formats {

// Real files nest under ten deep, and a long take of a large rig has some 100,000 records.
inline constexpr std::size_t kMostFbxDepth = 32;
inline constexpr std::size_t kMostFbxRecords = 4'000'000;
inline constexpr std::size_t kMostFbxValues = 16'000'000;

// The whole tree of an FBX file.
struct FbxDocument {
  // 7400 is FBX 7.4.
  std::uint32_t version = 7400;
  FbxRecord root;
};

// A binary or an ASCII file, of version 7. Throws std::invalid_argument with the place and cause.
FbxDocument parse_fbx(std::string_view bytes);
FbxDocument parse_ascii_fbx(std::string_view text);

// The binary file.
std::string fbx_bytes(FbxDocument document);

}  // namespace sinew::formats
