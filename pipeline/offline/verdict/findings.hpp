#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/file.hpp"

namespace sinew::pipeline {

enum class FindingKind : std::uint8_t {
  // Cleanup made a repair that it is not sure of, or left a fault as it was.
  kUnsureRepair,
  kUndecidedRepair,
  // A marker is missing, has fallen or has shifted.
  kMarkerFault,
  // The pose showed that a marker's samples were under another name, or none.
  kRelabelled,
  kActorLost,
  kPoorFit,
  kStrayMarker,
  kSegmentUnseen,
  kPop,
  // About a whole subject.
  kNotMeasured,
  kUnusedMarkers,
  kHardToFind,
  kUnsureUp,
  kOtherSubject,
  kUnusualSize,
  kProportions,
  kPosture,
  kNamesDisagree,
  kSidesCrossed,
  kMirrored,
  kTiltedFloor,
  // About a whole take.
  kUnitChanged,
  kUnnamedPoints,
  kNoBody,
  // From the cameras.
  kCameraBumped,
  kCameraTiming,
  kCameraUnused,
  kPoorCalibration,
  kNoPoints,
  kMarkersLost,
  kGhostPoints,
  kCameraGlare,
  kMotionBlur,
  kRollingShutter,
  kLensesRefined,
  kCameraOffset,
  // An edit asks for what cannot be quite done.
  kEditShortfall
};

// As in "poor_fit".
const char* name_of(FindingKind kind);
// What to do about it.
const char* remedy_for(FindingKind kind);

// Something that a person should know of a result.
struct Finding {
  FindingKind kind = FindingKind::kPoorFit;
  // Cleanup's findings have markers, and the solve's an actor. Those of cameras have a camera.
  std::string actor;
  std::vector<std::string> markers;
  // As the take numbers them. With no frames, it is about the whole take.
  std::int64_t first_frame = 0;
  std::size_t frame_count = 0;
  // For people.
  std::string text;
  // Whether the result cannot be trusted until someone has looked.
  bool doubts = false;
};

// For one that is about the whole take, and casts doubt on it or does not.
Finding doubt(FindingKind kind, std::string actor, std::string text,
              std::vector<std::string> markers = {});
Finding remark(FindingKind kind, std::string actor, std::string text,
               std::vector<std::string> markers = {});

// "good" or "doubtful". A result that is "refused" does not exist: see Refusal.
const char* verdict_on(std::span<const Finding> findings);

// A take that was read, but holds nothing that can be given a result.
class Refusal : public formats::FileError {
 public:
  Refusal(const std::filesystem::path& path, FindingKind why, const std::string& cause)
      : FileError(path, cause), kind(why) {}
  FindingKind kind;
};

// Warns of the worst, and says which report has the rest.
void log_findings(std::span<const Finding> findings);

}  // namespace sinew::pipeline
