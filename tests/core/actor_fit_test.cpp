#include "core/fit/actor_fit.hpp"

#include <gtest/gtest.h>

#include "core/fit/carriers.hpp"
#include "formats/marker_sets.hpp"
#include "sim/performer.hpp"
#include "tests/core/poses.hpp"

namespace sinew::test {
namespace {

// An actor of known bones, in poses from all over the joints' ranges.
class RangeOfMotion : public testing::Test {
 protected:
  RangeOfMotion() {
    Random random(8);
    Motion motion{truth.skeleton, 60};
    for (int f = 0; f < 40; ++f)
      motion.frames.push_back(
          {.pose = poses.emplace_back(random_pose(truth.skeleton, random, 0.4))});
    samples = record_markers(truth, motion, 0.0002, 1);
  }

  const MarkerSet& set = built_in_marker_set("CMU");
  Actor truth = make_actor(set, {.scale = 0.8, .proportion_variation = 0.08});
  std::vector<Pose> poses;
  MarkerTake samples;
};

TEST_F(RangeOfMotion, TheFirstGuessHasTheBodysSize) {
  EXPECT_NEAR(body_scale(guess_actor(set.skeleton, set.markers, samples).actor.skeleton),
              body_scale(truth.skeleton), 0.04);
}

TEST_F(RangeOfMotion, TheFitFindsTheLimbsBones) {
  ActorFit fit = guess_actor(set.skeleton, set.markers, samples);
  find_poses(fit, samples);
  ASSERT_GT(fit.mean_residual_m, 0.004);
  refine_actor(fit, samples, 15);
  EXPECT_LT(fit.mean_residual_m, 0.0006);
  for (const BodyPart& limb : template_of(truth.skeleton).parts) {
    if (!limb.is_limb()) continue;
    for (const JointIndex j : {limb.middle, limb.end})
      EXPECT_NEAR(fit.actor.skeleton[j].offset.norm(), truth.skeleton[j].offset.norm(), 0.002)
          << truth.skeleton[j].name;
  }
}

TEST_F(RangeOfMotion, EachMarkerIsCarriedBestByItsOwnBone) {
  const PosedBody body(truth.skeleton, poses);
  for (std::size_t m = 0; m < truth.markers.size(); ++m) {
    const Carrier carrier = body.carrier(samples, m, truth.markers[m].bone);
    EXPECT_LT((carrier.offset - truth.markers[m].offset).norm(), 0.0003);
    const JointIndex parent = truth.skeleton[carrier.bone].parent;
    EXPECT_GT(body.carrier(samples, m, parent == kNoJoint ? 1 : parent).scatter,
              3 * carrier.scatter)
        << truth.markers[m].name;
  }
}

TEST_F(RangeOfMotion, AMarkerThatFewFramesShowGetsFramesOfItsOwn) {
  for (std::size_t f = 0; f < samples.frame_count; ++f) {
    if (f != 17) samples.at(f, 5).reset();
  }
  EXPECT_EQ(std::ranges::count(sample_frames(samples, 4), 17), 1);
  EXPECT_EQ(std::ranges::count(steady_columns(samples), 5), 0);
}

}  // namespace
}  // namespace sinew::test
