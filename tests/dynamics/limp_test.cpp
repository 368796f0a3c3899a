#include "dynamics/limp.hpp"

#include <gmock/gmock.h>

#include "core/math/rotation.hpp"
#include "core/physics/particle_system.hpp"
#include "dynamics/segments.hpp"
#include "formats/template_file.hpp"
#include "sim/performer.hpp"
#include "tests/dynamics/motions.hpp"

namespace sinew::test {
namespace {

Vec3 centre_at(const Motion& motion, std::size_t frame) {
  return centre_of_mass(body_segments(motion.skeleton, 1),
                        forward_kinematics(motion.skeleton, motion.frames[frame].pose));
}

TEST(Limp, ABodyInTheAirKeepsItsVelocityAndItsSpin) {
  Motion motion = figure_motion(1, [](PoseFrame& frame, double t) {
    frame.pose.root_position += Vec3(t, 3 + 2 * t, 0);
    frame.pose.rotations[0] = about(Vec3::UnitY(), t);
  });
  go_limp(motion, 10, {.tone = 1});
  const Vec3 thrown = centre_at(motion, 10) + Vec3(0.5, 1 - kGravity / 8, 0);
  EXPECT_LT((centre_at(motion, 60) - thrown).norm(), 0.01);
  EXPECT_NEAR(log_rotation(motion.frames[60].pose.rotations[0]).y(), 0.6, 0.03);
}

TEST(Limp, AWalkerFallsAndComesToRestOnTheFloorWithinTheLimits) {
  const Motion walk = perform(human_skeleton(), 60, 1);
  for (const std::size_t from : {0, 130, 200, 700}) {
    Motion motion = walk;
    motion.frames.resize(from + 300, walk.frames.back());
    Motion again = motion;
    go_limp(motion, from);
    go_limp(again, from);
    EXPECT_EQ(motion.frames.back().pose.root_position, again.frames.back().pose.root_position);
    EXPECT_EQ(centre_at(motion, from), centre_at(walk, from));
    EXPECT_LT((centre_at(motion, from + 1) - centre_at(walk, from + 1)).norm(), 0.005);
    EXPECT_LT(centre_at(motion, from + 299).y(), 0.3) << from;
    EXPECT_LT((centre_at(motion, from + 299) - centre_at(motion, from + 270)).norm(), 0.002)
        << from;

    // Were the doll to pass its limits, the pose that is brought back within them would sink.
    double lowest = 1;
    for (std::size_t f = from + 1; f < motion.frames.size(); ++f) {
      const Pose& pose = motion.frames[f].pose;
      for (const auto& [bone, shape] : capsules_of(motion.skeleton)) {
        const Capsule placed = world_from_joint(motion.skeleton, pose, bone) * shape;
        lowest = std::min(lowest, std::min(placed.from.y(), placed.to.y()) - placed.radius);
        Quat allowed = pose.rotations[bone];
        motion.skeleton[bone].limits.clamp(allowed);
        ASSERT_LT(allowed.angularDistance(pose.rotations[bone]), 1e-3);
      }
    }
    EXPECT_NEAR(lowest, 0, 0.025) << from;
  }
}

TEST(Limp, RefusesAFrameThatIsNotThere) {
  Motion motion = figure_motion(0.1, [](PoseFrame&, double) {});
  EXPECT_THROW(go_limp(motion, 10), std::invalid_argument);
}

}  // namespace
}  // namespace sinew::test
