#pragma once

#include <cstdint>
#include <string_view>

#include "core/body/actor.hpp"
#include "core/body/motion.hpp"

namespace sinew::sim {

// The take that needs no file.
inline constexpr std::string_view kPerformerTake = "performer";

inline constexpr double kRoutineSeconds = 16;

// kWalk goes straight along +Z, and is good from its second second to its ninth. kStand stays at
// the origin, facing +Z.
enum class Act : std::uint8_t { kRoutine, kWalk, kStand };

// A routine for a resized human_skeleton(): walk a lap round the origin, turn, crouch and wave,
// with its fingers if it has any. Its last frame leads into its first. The floor is y = 0, and the
// frames' contacts are the truth.
Motion perform(const Skeleton& skeleton, double rate, std::uint64_t seed, Act act = Act::kRoutine);

struct ActorOptions {
  std::uint64_t seed = 1;
  // Against human_skeleton().
  double scale = 1;
  // Each bone is longer or shorter by up to this share, on both sides alike.
  double proportion_variation = 0.05;
  // Each marker is up to this far from where its set puts it.
  double misplacement_m = 0.01;
  // On each hand: none, or 3, 5 or 10, with Vicon's names.
  int finger_markers = 0;
};

Actor make_actor(const MarkerSet& set, const ActorOptions& options = {});

// Every marker in every frame, with Gaussian noise of `noise_m` on each axis.
MarkerTake record_markers(const Actor& actor, const Motion& motion, double noise_m,
                          std::uint64_t seed);

}  // namespace sinew::sim
