#pragma once

#include "cli/jobs.hpp"

namespace sinew::cli {

// Does what `sinew retarget` does with these arguments, for one take.
Findings retarget_by(std::vector<std::string> arguments, bool lists_outputs);

}  // namespace sinew::cli
