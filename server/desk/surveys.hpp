#pragma once

#include <functional>
#include <stop_token>

#include "calibration/coverage.hpp"
#include "calibration/verdict.hpp"
#include "core/camera/camera.hpp"
#include "core/camera/centroids.hpp"
#include "sinew/v1/desk.pb.h"

namespace sinew::server {

struct SurveyResult {
  Rig rig;
  calibration::Verdict verdict;
};

// What a procedure works out from footage. Its functions add their figures to the message, which
// has an entry for each camera.
struct Survey {
  v1::Procedure::Kind kind = v1::Procedure::KIND_UNSPECIFIED;
  // The footage comes without what its masks cover.
  Rig rig;
  // 0 leaves that to the operator.
  double duration_s = 0;
  // Given all the footage so far, as it grows; may be empty.
  std::function<void(const Footage&, v1::Procedure&)> follow;
  // It may throw to give up.
  std::function<SurveyResult(const Footage&, v1::Procedure&, const std::stop_token&)> solve;
};

void fill_coverage(std::size_t views, const calibration::Coverage& coverage,
                   v1::ProcedureCamera& message);

// These throw std::invalid_argument for a command that makes no sense.
Survey survey_masks(Rig rig, const v1::StartMasks& command);
Survey survey_wand(const Rig& rig, const v1::StartWand& command);
Survey survey_floor(const Rig& rig, const v1::StartFloor& command);

}  // namespace sinew::server
