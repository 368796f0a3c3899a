#pragma once

#include "core/time/frame_range.hpp"
#include "pipeline/offline/take.hpp"
#include "report/report.hpp"

// The parts that the reports on a take share.
namespace sinew::report {

// Numbered as the take numbers them, both ends included.
Json frame_figures(const FrameRange& range, const MarkerTake& take);

// The first frame, and its timecode if it has one.
Json start_figures(const TakeStart& start);

Json take_figures(const pipeline::Take& take);
Json left_out_figures(std::span<const LeftOut> left_out);
Json actor_figures(const pipeline::Performance& performance);

}  // namespace sinew::report
