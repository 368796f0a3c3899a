#pragma once

#include "core/cleanup/clean.hpp"
#include "pipeline/offline/take.hpp"

namespace sinew::pipeline {

struct CleanTakeOptions {
  // With none, the file of corrections beside the take is followed, if there is one.
  std::filesystem::path corrections;
  double longest_gap_s = 10;
  double smooth_hz = 0;
  // For gaps that only a skeleton can bridge.
  TakeOptions take;
  // What an editor has made of that file, in its place.
  std::optional<std::string> corrections_text;
};

struct CleanedTake {
  std::vector<cleanup::Repair> repairs;
  std::vector<cleanup::OpenQuestion> questions;
  // The file that was followed; empty for none.
  std::filesystem::path corrections;
  std::vector<Finding> findings;
};

// Repairs a labelled file in place and marks what it fills. `path` is where it was read.
CleanedTake clean_take(formats::MarkerFile& file, const std::filesystem::path& path,
                       const CleanTakeOptions& options = {});

}  // namespace sinew::pipeline
