#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "server/performance.hpp"
#include "server/shoot/shoot_memory.hpp"

namespace sinew::server {

// Adds the actors and props that were in the cast to those that a show has, and dresses them as
// they were. Gives a notice for each that cannot be had, and then goes on without it. Without
// `chooses_actors`, the input has named its own.
std::vector<Notice> recall_cast(const Remembered& remembered, const std::filesystem::path& folder,
                                bool chooses_actors, CharacterCatalog& catalog, Show& show);

}  // namespace sinew::server
