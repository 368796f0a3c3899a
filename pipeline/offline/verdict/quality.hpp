#pragma once

#include <string>
#include <vector>

#include "core/body/actor.hpp"
#include "core/body/motion.hpp"
#include "core/contact/contacts.hpp"
#include "pipeline/offline/verdict/findings.hpp"

namespace sinew::pipeline {

// Frames of a solve that a person should look at.
struct SuspectRange {
  FindingKind kind = FindingKind::kPoorFit;
  FrameRange frames;
  std::string reason;
};

// How well a finished motion explains its markers. Distances are in metres.
struct Quality {
  // Per marker, one for each frame that shows it.
  std::vector<std::vector<float>> residuals;
  // Per frame, over the markers seen; 0 where there are none.
  std::vector<float> frame_mean, frame_worst;
  // In order of time.
  std::vector<SuspectRange> doubts;
  double mean_residual = 0;
};

Quality assess(const Actor& actor, const MarkerTake& markers, const Motion& motion);

}  // namespace sinew::pipeline
