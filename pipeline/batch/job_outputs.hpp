#pragma once

#include "pipeline/batch/jobs.hpp"

namespace sinew::pipeline {

// Plans the inputs and the outputs of all jobs, and so refuses any clash before one starts. An
// output that is named after an actor or a prop is known only once its take is read. Where such a
// name could clash, the take is read for that first.
void plan_jobs(std::vector<Job>& jobs, const std::vector<std::filesystem::path>& inputs);

}  // namespace sinew::pipeline
