#pragma once

#include "pipeline/edit/film.hpp"

namespace sinew::report {

// It does nothing for an empty path.
void write_edit_report(const std::filesystem::path& path, const pipeline::edits::Film& film,
                       const std::vector<std::string>& outputs);

}  // namespace sinew::report
