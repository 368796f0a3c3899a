#include <gmock/gmock.h>

#include "core/fit/dense_sets.hpp"
#include "formats/actor_file.hpp"
#include "formats/template_file.hpp"
#include "pipeline/offline/several_takes.hpp"
#include "sim/skinned_performer.hpp"
#include "tests/pipeline/staged.hpp"
#include "tests/support/files.hpp"

namespace sinew::test {
namespace {

SkinnedTake skinned(std::uint64_t seed) {
  return perform_under_skin(built_in_marker_set("Vicon 53"), {.seed = seed});
}

// The mean distance of the limbs' joints from the true ones.
double limb_error_m(const Motion& solved, const Motion& truth) {
  Spread distances;
  for (const char* joint : {"Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot"}) {
    for (std::size_t f = 0; f < solved.frames.size(); f += 5) {
      const std::string name = sided(f % 2, joint);
      distances.add((joint_at(solved, f, name) - joint_at(truth, f, name)).norm());
    }
  }
  return distances.mean();
}

double residual_m(const Actor& actor, const MarkerTake& markers) {
  const Motion motion = solve_take(actor, markers).motion;
  Spread distances;
  for (std::size_t f = 0; f < markers.frame_count; f += 5) {
    const std::vector<Vec3> modelled = marker_positions(actor, motion.frames[f].pose);
    for (std::size_t m = 0; m < modelled.size(); ++m)
      distances.add((modelled[m] - *markers.at(f, m)).norm());
  }
  return distances.mean();
}

TEST(Skin, TheJointsOfAnotherSkeletonAreFoundUnderSkinThatMoves) {
  for (const std::uint64_t seed : {1, 2}) {
    const auto [truth, markers] = skinned(seed);
    const Performance fitted = load(markers).performances.at(0);
    const auto error = [&](bool live) {
      return limb_error_m(solve_take(fitted.actor, fitted.markers, {.live = live}).motion, truth);
    };
    EXPECT_LT(error(false), 0.006) << seed;
    EXPECT_LT(error(true), 0.0085) << seed;
  }
}

TEST(Skin, ExplainsTheMarkersBetterThanBonesAloneAndIsSavedWithTheActor) {
  const Performance fitted = load(skinned(3).markers).performances.at(0);
  Actor rigid = fitted.actor;
  for (WornMarker& marker : rigid.markers) marker.skin = {};
  EXPECT_LT(residual_m(fitted.actor, fitted.markers), 0.7 * residual_m(rigid, fitted.markers));

  // Each is written over the one before.
  const Scratch scratch;
  Actor other = load(skinned(4).markers).performances.at(0).actor;
  for (WornMarker& marker : other.markers) marker.name.insert(1, marker.bone % 2 == 0 ? "" : " .");
  const Pose pose =
      solve_take(fitted.actor, fitted.markers, {.live = true}).motion.frames[200].pose;
  for (const Actor& actor : {rigid, fitted.actor, other, rigid, other}) {
    write_actor(scratch / "a.toml", actor);
    const Actor read = read_actor(scratch / "a.toml");
    ASSERT_EQ(read.markers.size(), actor.markers.size());
    ASSERT_EQ(actor.skeleton.size(), pose.rotations.size());
    const std::vector<Vec3> before = marker_positions(actor, pose);
    const std::vector<Vec3> after = marker_positions(read, pose);
    for (std::size_t m = 0; m < before.size(); ++m) {
      const auto same = std::ranges::find(read.markers, actor.markers[m].name, &WornMarker::name);
      EXPECT_LT((after.at(same - read.markers.begin()) - before[m]).norm(), 1e-4) << m;
    }
  }
}

TEST(Skin, AFitToSeveralTakesIsTruerAndLeavesFewerJointsOpen) {
  const Staged staged("CMU", {.misplacement_m = 0.025}, 0.0005, 60);
  // With its markers at rest, a take says nothing of where the joints are.
  const MarkerTake still = select_frames(staged.markers, std::vector<std::size_t>(120, 0));
  Take take = load(still);
  const auto error = [&] {
    const Take other = load(staged.markers, {.subjects = {take.performances[0].actor}});
    const Performance& same = other.performances.at(0);
    return limb_error_m(solve_take(same.actor, same.markers).motion, staged.motion);
  };
  const double alone = error();
  const std::size_t open = take.performances[0].open_joints.size();
  EXPECT_GE(open, 6);
  fit_to_all_takes(
      take, std::array{load(staged.markers, {.subjects = {take.performances[0].actor}})}, {});
  EXPECT_LT(error(), 0.5 * alone);
  EXPECT_LT(take.performances[0].open_joints.size(), open / 2);
}

TEST(Skin, EveryMarkerOfADenseSetGetsItsBone) {
  Staged staged("CMU", {}, 0.0005, 30);
  Random random(4);
  const std::size_t named = staged.actor.markers.size();
  for (std::size_t m = 0; m < 3 * named; ++m) {
    WornMarker more = staged.actor.markers[m % named];
    more.name = "X" + std::to_string(m);
    more.offset += 0.02 * random.direction();
    staged.actor.markers.push_back(more);
  }
  ASSERT_GT(staged.actor.markers.size(), kMostFittedMarkers);
  const Performance fitted =
      load(record_markers(staged.actor, staged.motion, 0.0005, 1)).performances.at(0);
  EXPECT_EQ(fitted.actor.markers.size(), 4 * named);
  EXPECT_LT(residual_m(fitted.actor, fitted.markers), 0.0012);
  EXPECT_LT(limb_error_m(solve_take(fitted.actor, fitted.markers).motion, staged.motion), 0.003);
}

}  // namespace
}  // namespace sinew::test
