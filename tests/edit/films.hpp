#pragma once

#include <gmock/gmock.h>

#include "core/body/skeleton_template.hpp"
#include "pipeline/edit/film.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {

inline constexpr const char* kWalkClip = "[[clip]]\ntake = 'performer'\nfrom = 1.5\nto = 6\n";
inline constexpr const char* kStandClip = "[[clip]]\ntake = 'performer'\nfrom = 12.3\nto = 14.5\n";

// Of an edit file's text after its first line.
inline edits::Film film_of(const std::string& text) {
  static edits::Library library;
  return make_film(read_script(TomlFile("scene.toml", "version = 1\n" + text), library));
}

inline Vec3 joint_place(const Motion& motion, std::size_t frame, const char* joint) {
  return world_from_joint(motion.skeleton, motion.frames.at(frame).pose,
                          motion.skeleton.index_of(joint))
      .translation;
}

// The most that any joint's velocity changes from one frame to the next, in metres a second.
inline double sharpest_change(const Motion& motion) {
  const MarkerTake paths = joint_paths(motion);
  double most = 0;
  for (std::size_t f = 2; f < paths.frame_count; ++f) {
    for (std::size_t j = 0; j < paths.names.size(); ++j)
      most =
          std::max(most, (*paths.at(f, j) - 2 * *paths.at(f - 1, j) + *paths.at(f - 2, j)).norm() *
                             motion.rate);
  }
  return most;
}

// The mean speed over the floor of the ankles and toes of feet that are held, in mm/s.
inline double slide_mm_s(const Motion& motion) {
  double sum = 0;
  int count = 0;
  for (std::size_t f = 1; f < motion.frames.size(); ++f) {
    for (std::size_t side = 0; side < 2; ++side) {
      if (motion.frames[f].feet[side].hold != FootHold::kWhole ||
          motion.frames[f - 1].feet[side].hold != FootHold::kWhole)
        continue;
      for (const char* part : {"Foot", "ToeBase"}) {
        const Vec3 step = joint_place(motion, f, sided(side, part).c_str()) -
                          joint_place(motion, f - 1, sided(side, part).c_str());
        sum += 1000 * std::hypot(step.x(), step.z()) * motion.rate;
        ++count;
      }
    }
  }
  return sum / count;
}

// Feet hold, limits hold, and no joint is below the floor.
inline void expect_believable(const Motion& motion) {
  EXPECT_LT(slide_mm_s(motion), 3);
  for (const PoseFrame& frame : motion.frames) {
    for (JointIndex j = 1; j < motion.skeleton.size(); ++j) {
      Quat clamped = frame.pose.rotations[j];
      motion.skeleton[j].limits.clamp(clamped);
      ASSERT_LT(clamped.angularDistance(frame.pose.rotations[j]), 1e-4) << motion.skeleton[j].name;
    }
  }
  for (const Sample& point : joint_paths(motion).samples) ASSERT_GT(point->y(), -0.003);
}

}  // namespace sinew::test
