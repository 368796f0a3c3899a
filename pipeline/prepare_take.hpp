#pragma once

#include "pipeline/clean_take.hpp"

namespace sinew {

struct PrepareOptions {
  TakeOptions take;
  // Besides those that the take was recorded with.
  std::vector<Prop> props;
  // A take with corrections is cleaned whatever this says.
  bool clean = false;
  // In place of the file beside the take.
  std::filesystem::path corrections;
  // Hears what was repaired, and the markers that it is about.
  std::function<void(const CleanedTake&, const MarkerTake&)> on_cleaned;
};

// Reads a take, names its points if need be, repairs them, and finds its actors and props. Throws
// FileError.
Take prepare_take(const std::filesystem::path& path, const PrepareOptions& options = {});

}  // namespace sinew
