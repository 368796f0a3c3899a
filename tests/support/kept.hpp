#pragma once

#include "tests/support/files.hpp"

namespace sinew::test {

// A sample of version 1, from tests/kept.
inline std::filesystem::path kept_file(const std::string& name) {
  return std::filesystem::path(SINEW_SOURCE_DIR) / "tests/kept/v1" / name;
}

inline std::string kept_bytes(const std::string& name) { return contents(kept_file(name)); }

}  // namespace sinew::test
