#pragma once

#include "core/reconstruct/reconstruct_take.hpp"

namespace sinew::inline core {

// What is known of the cameras before a pass through a take.
struct TakePlan {
  Timetable times;
  // In the order of time.
  std::vector<CameraMove> moves;
  bool free_running = false;
  // A pass has shown that they share a shutter, whatever a stretch of it may suggest.
  bool shares_shutter = false;
  // The cameras' starts are known to a few frames.
  bool is_lined_up = false;
};

struct TakePass {
  // Without what is the plan's to say: the cameras' starts, drifts and slips.
  TakePoints points;
  // What the plan lacked.
  std::vector<CameraMove> new_moves;
  std::vector<std::vector<OffsetReading>> offsets;
};

TakePass run_pass(const Rig& rig, const StoredFootage& footage, const TakePlan& plan,
                  const ReconstructOptions& options, const std::function<void(double)>& progress);

}  // namespace sinew::inline core
