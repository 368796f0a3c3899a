#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace sinew::pipeline {

enum class FindingKind : std::uint8_t {
  // Cleanup made a repair that it is not sure of, or left a fault as it was.
  kUnsureRepair,
  kUndecidedRepair,
  // A marker is missing, has fallen or has shifted.
  kMarkerFault,
  kActorLost,
  kPoorFit,
  kStrayMarker,
  kSegmentUnseen
};

// Frames that a person should look at.
struct Finding {
  FindingKind kind = FindingKind::kPoorFit;
  // Cleanup's findings have markers, and the solve's an actor.
  std::string actor;
  std::vector<std::string> markers;
  // As the take numbers them.
  std::int64_t first_frame = 0;
  std::size_t frame_count = 0;
  // For people.
  std::string text;
};

// Warns of the worst, and says which report has the rest.
void log_findings(std::span<const Finding> findings);

}  // namespace sinew::pipeline
