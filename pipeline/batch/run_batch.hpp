#pragma once

#include "pipeline/batch/jobs.hpp"

namespace sinew::pipeline {

struct BatchOptions {
  // Make all clips, changed or not.
  bool force = false;
  // Remove the stale files, unless somebody has changed them.
  bool prune = false;
  // A clip that another version of Sinew made has changed too.
  std::string version;
  std::function<void(double)> progress;
};

struct BatchResult {
  std::vector<JobResult> clips;
  // What earlier runs made for clips that have since been renamed or removed. Both are empty if a
  // clip has failed.
  std::vector<std::string> stale, removed;
};

// Makes the clips of a delivery file whose inputs or settings have changed.
BatchResult run_batch(const std::filesystem::path& file, const BatchOptions& options);

}  // namespace sinew::pipeline
