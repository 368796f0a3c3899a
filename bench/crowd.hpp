#pragma once

#include "core/math/rotation.hpp"
#include "formats/marker_sets.hpp"
#include "sim/performer.hpp"
#include "sim/point_cloud.hpp"
#include "sim/volume.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew {

// Performers of 53 markers on a grid, each of another build and at another place in the routine.
struct Crowd {
  static constexpr double kRate = 120;

  Crowd(std::size_t performers, std::size_t frames, int finger_markers = 0) : scenes(frames) {
    for (std::size_t i = 0; i < performers; ++i) {
      Actor& actor = actors.emplace_back(
          make_actor(without_aliases(built_in_marker_set("Vicon 53")),
                     {.seed = i + 1, .scale = 0.9 + 0.02 * i, .finger_markers = finger_markers}));
      actor.name = "actor" + std::to_string(i + 1);
      const Motion motion = perform(actor.skeleton, kRate, 1);
      const std::vector<VolumeScene> alone =
          volume_scenes(record_markers(actor, motion, 0, 1), &motion);
      const auto [row, column] = std::div(static_cast<int>(i), 4);
      const Rigid3 place{about(Vec3::UnitY(), 2.4 * i), {2.2 * column, 0, 2.2 * row}};
      for (std::size_t frame = 0; frame < frames; ++frame) {
        const VolumeScene& own = alone[(frame + 120 + 170 * i) % alone.size()];
        for (const Vec3& marker : own.markers) scenes[frame].markers.push_back(place * marker);
        for (const Capsule& capsules : own.body) scenes[frame].body.push_back(place * capsules);
      }
    }
  }

  std::vector<Actor> actors;
  std::vector<VolumeScene> scenes;
};

}  // namespace sinew
