#pragma once

#include "calibration/poses/first_poses.hpp"
#include "calibration/poses/poses.hpp"

// Each adds to the result's verdict what it finds wrong, with the camera and the remedy.
namespace sinew::calibration {

// Whether each camera saw enough of a moving target.
void judge_tracks(std::span<const TargetTrack> tracks, const Target& target, PoseResult& result);

void judge_footings(std::span<const Footing> footings, const Target& target, PoseResult& result);

// Whether the cameras agree with each other and with the target's lengths.
void judge_measures(const Target& target, PoseResult& result);

// The same for markers of no known shape.
void judge_markers(PoseResult& result);

// Whether the recording was enough to fix the result.
void judge_support(const Target& target, PoseResult& result);

}  // namespace sinew::calibration
