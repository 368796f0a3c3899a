#pragma once

#include "pipeline/edit/film.hpp"

namespace sinew {

// It does nothing for an empty path.
void write_edit_report(const std::filesystem::path& path, const edits::Film& film,
                       const std::vector<std::string>& outputs);

}  // namespace sinew
