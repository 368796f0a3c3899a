#pragma once

#include <vector>

#include "core/text/notice.hpp"

namespace sinew::calibration {

// What is wrong with a result. Each notice's subject is a camera, or empty if it concerns them all.
struct Verdict {
  // With any of these, the result must not be used.
  std::vector<Notice> refusals;
  std::vector<Notice> warnings;

  bool refused() const { return !refusals.empty(); }
  const char* word() const {
    if (refused()) return "refused";
    return warnings.empty() ? "good" : "doubtful";
  }
};

}  // namespace sinew::calibration
