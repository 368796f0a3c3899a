#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/attach/line_up.hpp"

namespace sinew::pipeline {

struct Attachment {
  std::filesystem::path take;
  std::filesystem::path recording;
  // The recording's own, if it is empty.
  std::string name;
  LineUpBy by = LineUpBy::kAny;
  // The take's time at which the recording starts, in place of finding it.
  std::optional<double> at_s;
  // As the take numbers it. Else a mark named "clap" serves.
  std::optional<std::int64_t> clap_frame;
  // Of a calibrated camera that shot it, in this rig or else in the take's own.
  std::string camera;
  std::filesystem::path rig;
};

struct Attached {
  LinedUp lined_up;
  std::vector<formats::Medium> media;
};

// Copies what another recorder has of a take, and two seconds more at each end, beside it as a WAV
// and an MP4, and adds those to its list. The recording is left as it is. Throws FileError.
Attached attach(const Attachment& attachment);

}  // namespace sinew::pipeline
