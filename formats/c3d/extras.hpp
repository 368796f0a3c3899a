#pragma once

#include "core/math/types.hpp"
#include "formats/c3d/parameters.hpp"
#include "formats/c3d/rotations.hpp"

namespace sinew::formats::c3d {

// All that a C3D holds beside its points.
struct Extras {
  Parameters parameters;
  // Those that the parameters describe.
  std::vector<std::string> point_names;
  // The header's bytes from kHeaderEventsAt, with Intel's numbers; empty if it has no events.
  std::string header_events;
  // In the file's unit; 0 if there are no residuals.
  double residual_step = 0;
  std::size_t analog_channels = 0;
  // Of each channel in a frame.
  std::size_t analog_samples = 0;
  // As stored: all channels of one sample, and then of the next.
  std::vector<float> analog;
  Rotations rotations;
};

// Text: the seconds by which Sinew's clock is ahead of the one that the frame numbers give.
inline constexpr const char* kTimeOffsetKey = "sinew:time_offset";

// The force plates' corners turn with the lab.
void rotate_plates(Extras& extras, const Mat3& new_from_old);

// For numbers that grow by `factor` in a new unit of length. Moments are in newtons times that
// unit.
void change_plate_unit(Extras& extras, double factor, const std::string& unit);

// Each time is multiplied, and then delayed.
void retime_events(Extras& extras, double factor, double delay_s);

// For `frames` at another rate, of which each lasts `stretch` old ones. The samples stay as they
// are if a whole number of them fits in a frame.
void regroup_analog(Extras& extras, double stretch, std::size_t frames);

}  // namespace sinew::formats::c3d
