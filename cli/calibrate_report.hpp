#pragma once

#include "calibration/coverage.hpp"
#include "calibration/verdict.hpp"
#include "cli/calibrate_call.hpp"
#include "cli/report.hpp"

namespace sinew::cli {

// From above and from the side: the cameras, and some points between them.
ReportSection stage_section(const Rig& rig, std::span<const Vec3> points);

// A small picture of each camera's image, filled where the target was seen.
ReportSection coverage_section(const Rig& rig, std::span<const calibration::Coverage> coverages);

// What a step has found.
struct CalibrateOutcome {
  std::string title;
  Rig rig;
  calibration::Verdict verdict;
  Json figures;
  std::vector<ReportSection> sections;
};

// Writes the report and ends with the verdict. Unless that is a refusal, which is thrown as one
// line, it writes the rig too, if the call has an output.
void conclude_calibration(const CalibrateCall& call, CalibrateOutcome outcome);

}  // namespace sinew::cli
