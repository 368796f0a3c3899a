#pragma once

#include "core/time/take_start.hpp"
#include "formats/c3d/parameters.hpp"

// Vicon's TIMECODE group. It ties a timecode to one frame of the capture.
namespace sinew::formats::c3d {

// That of the frame numbered `first_frame`. Nothing if there is none, or it is all zeros, as
// programs write it without a generator.
std::optional<Timecode> read_timecode(const Parameters& parameters, std::int64_t first_frame,
                                      double rate);

void write_timecode(const Timecode& timecode, std::size_t first_frame, double rate,
                    Parameters& parameters);

}  // namespace sinew::formats::c3d
