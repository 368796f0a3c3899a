#pragma once

#include <filesystem>

#include "tests/support/namespaces.hpp"

namespace sinew::test {

// Opens the delivery tutorial's walk.fbx, idle.fbx, swing.fbx and handshake.fbx in Blender, and
// expects of them what the tutorial promises.
void expect_practice_delivery(const std::filesystem::path& folder);

}  // namespace sinew::test
