#pragma once

#include <span>

#include "pipeline/offline/take.hpp"

namespace sinew::pipeline {

// Fits each actor of `take` again, to all the takes together. `others` have their subjects found,
// with these actors as the saved ones. Throws FileError.
void fit_to_all_takes(Take& take, std::span<const Take> others, const TakeOptions& options);

}  // namespace sinew::pipeline
