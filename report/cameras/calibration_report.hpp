#pragma once

#include "calibration/boards/lens_fit.hpp"
#include "calibration/coverage.hpp"
#include "calibration/poses/poses.hpp"
#include "calibration/verdict.hpp"
#include "report/report.hpp"

namespace sinew::report {

// From above and from the side: the cameras, and some points between them.
ReportSection volume_section(const Rig& rig, std::span<const Vec3> points);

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

Json lens_figures(const std::string& name, const calibration::LensResult& result);
// `target` is what was shown to the cameras, as a noun.
Json pose_figures(const std::filesystem::path& rig, const std::string& target,
                  const calibration::PoseResult& result);

// Cameras with the same fault share a sentence.
std::vector<std::string> sentences_of(const std::vector<Notice>& notices);

// With the verdict at its end.
void write_calibration_report(const std::filesystem::path& path, CalibrateOutcome outcome);

}  // namespace sinew::report
