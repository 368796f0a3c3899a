#pragma once

#include "calibration/poses/link.hpp"
#include "calibration/poses/setup.hpp"

namespace sinew::calibration {

// How a camera came by its first pose.
enum class Footing : std::uint8_t {
  kSound,
  // It shares too few views with the largest group of cameras.
  kApart,
  // It shares enough, but no pose fits them.
  kAtOdds,
  kFlat,
  kMirrored,
};

// Poses and times the cameras roughly, each from one that is posed already, by the pairs that share
// the most views. The poses and clocks that they had play no part. A single point gives no scale.
std::vector<Footing> find_first_poses(Setup& setup, std::span<const TargetTrack> tracks,
                                      const Target& target, const LinkOptions& options);

}  // namespace sinew::calibration
