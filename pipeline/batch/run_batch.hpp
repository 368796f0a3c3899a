#pragma once

#include "pipeline/batch/jobs.hpp"

namespace sinew::pipeline {

// Makes the clips of a delivery file whose inputs or settings have changed, or with `force` all.
// A clip that another `version` of Sinew made has changed too.
std::vector<JobResult> run_batch(const std::filesystem::path& file, bool force,
                                 const std::string& version,
                                 const std::function<void(double)>& progress);

}  // namespace sinew::pipeline
