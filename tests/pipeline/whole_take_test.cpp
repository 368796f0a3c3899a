#include <gmock/gmock.h>

#include "core/math/rotation.hpp"
#include "core/solve/take/take_solver.hpp"
#include "tests/pipeline/staged.hpp"

namespace sinew::test {
namespace {

constexpr FrameRange kSecondOfWalking{400, 520};

double error_of(const Motion& motion, const Motion& truth, const std::string& joint,
                FrameRange frames) {
  Spread distances;
  for (std::size_t f = frames.begin; f < frames.end; ++f)
    distances.add((joint_at(motion, f, joint) - joint_at(truth, f, joint)).norm());
  return distances.mean();
}

double highest_acceleration(const Motion& motion, const std::string& joint) {
  double highest = 0;
  for (std::size_t f = 2; f < motion.frames.size(); ++f) {
    highest = std::max(highest, (joint_at(motion, f, joint) - 2 * joint_at(motion, f - 1, joint) +
                                 joint_at(motion, f - 2, joint))
                                    .norm());
  }
  return highest;
}

std::size_t marker_named(const Staged& staged, const std::string& name) {
  return std::ranges::find(staged.markers.names, name) - staged.markers.names.begin();
}

TEST(WholeTake, AHiddenLimbMovesOnAndArrivesWithoutAJolt) {
  for (const auto& [root, end] : {std::pair{"LeftArm", "LeftHand"}, {"RightUpLeg", "RightFoot"}}) {
    Staged staged;
    hide(staged, root, kSecondOfWalking);
    const Motion held = solve_take(staged.actor, staged.markers, {.live = true}).motion;
    const Motion solved = solve_take(staged.actor, staged.markers).motion;
    EXPECT_LT(error_of(solved, staged.motion, end, kSecondOfWalking),
              error_of(held, staged.motion, end, kSecondOfWalking) / 2)
        << end;
    EXPECT_LT(highest_acceleration(solved, end),
              highest_acceleration(solve_take(staged.actor, Staged().markers).motion, end) * 1.05)
        << end;
  }
}

TEST(WholeTake, RaysOfOneCameraCarryALimbThatNoOtherSees) {
  Staged staged;
  for (std::size_t f = kSecondOfWalking.begin; f < kSecondOfWalking.end; ++f) {
    const double lift =
        std::sin(kPi * static_cast<double>(f - kSecondOfWalking.begin) / kSecondOfWalking.size());
    Quat& arm = staged.motion.frames[f].pose.rotations[staged.actor.skeleton.index_of("LeftArm")];
    arm = about(Vec3::UnitZ(), square(lift)) * arm;
  }
  const MarkerTake all = staged.markers = record_markers(staged.actor, staged.motion, 0.0005, 1);
  hide(staged, "LeftArm", kSecondOfWalking);
  const Vec3 camera(4, 3, 4);
  SpareRays rays(all.frame_count);
  std::size_t count = 0;
  for (std::size_t i = 0; i < all.samples.size(); ++i) {
    if (staged.markers.samples[i]) continue;
    rays[i / all.names.size()].push_back({camera, (*all.samples[i] - camera).normalized()});
    ++count;
  }
  const SolvedTake solved = solve_take(staged.actor, staged.markers, {.rays = rays});
  EXPECT_GT(solved.rays_used, count / 2);
  EXPECT_LT(error_of(solved.motion, staged.motion, "LeftHand", kSecondOfWalking), 0.02);
  EXPECT_GT(error_of(solve_take(staged.actor, staged.markers).motion, staged.motion, "LeftHand",
                     kSecondOfWalking),
            0.1);
}

TEST(WholeTake, AJointThatWentRoundPastItsLimitComesBack) {
  Staged staged;
  const JointIndex shoulder = staged.actor.skeleton.index_of("RightArm");
  for (std::size_t f = kSecondOfWalking.begin; f < kSecondOfWalking.end; ++f) {
    const double turn =
        ease(static_cast<double>(f - kSecondOfWalking.begin) / kSecondOfWalking.size());
    Quat& arm = staged.motion.frames[f].pose.rotations[shoulder];
    arm = arm * about(Vec3::UnitX(), 2 * kPi * turn);
  }
  const Motion solved =
      solve_take(staged.actor, record_markers(staged.actor, staged.motion, 0.0005, 1)).motion;
  EXPECT_LT(error_of(solved, staged.motion, "RightHand", {520, 600}), 0.005);
  EXPECT_LT(solved.frames[540].pose.rotations[shoulder].angularDistance(
                staged.motion.frames[540].pose.rotations[shoulder]),
            radians(3));
}

TEST(WholeTake, AMarkerThatHasSlippedDoesNotPull) {
  Staged staged;
  Actor slipped = staged.actor;
  const std::size_t knee = marker_named(staged, "LKNE");
  slipped.markers.at(knee).offset.z() += 0.04;
  const MarkerTake later = record_markers(slipped, staged.motion, 0.0005, 1);
  for (std::size_t f = 400; f < later.frame_count; ++f)
    staged.markers.at(f, knee) = later.at(f, knee);
  const SolvedTake solved = solve_take(staged.actor, staged.markers);
  ASSERT_EQ(solved.faults.size(), 1);
  EXPECT_LT(error_of(solved.motion, staged.motion, "LeftLeg", {400, 800}), 0.002);
}

TEST(WholeTake, AJumpWhereTwoTakesWereJoinedIsNotSmoothedOver) {
  Staged staged("CMU", {}, 0.0005, 60);
  for (std::size_t f = 300; f < staged.motion.frames.size(); ++f)
    staged.motion.frames[f].pose.root_position.x() += 3;
  const Motion solved =
      solve_take(staged.actor, record_markers(staged.actor, staged.motion, 0.0005, 1)).motion;
  for (const char* joint : {"Hips", "LeftFoot", "RightHand"})
    EXPECT_LT(error_of(solved, staged.motion, joint, {295, 305}), 0.005) << joint;
}

TEST(WholeTake, WindowsJoinAsIfTheyWereOne) {
  const Staged staged("CMU", {}, 0.001, 60);
  const TakeEvidence evidence{.markers = staged.markers};
  const auto solved = [&](double window_s, std::size_t windows) {
    Motion motion = staged.motion;
    TakeSolver solver(staged.actor, evidence, motion, {.window_s = window_s});
    EXPECT_EQ(solver.window_count(), windows);
    for (std::size_t w = solver.window_count(); w-- > 0;) solver.solve_window(w);
    solver.finish();
    return motion;
  };
  EXPECT_LT(error_between(solved(2, 8), solved(16, 1)).worst_m, 0.0002);
}

TEST(WholeTake, ThePoseMendsNamesAndLeavesSoundSamplesAlone) {
  Staged staged;
  const MarkerTake sound = staged.markers;
  EXPECT_FALSE(solve_take(staged.actor, sound).relabelled);
  const std::size_t toe = marker_named(staged, "LTOE");
  const std::size_t elbow = marker_named(staged, "RELB");
  const std::size_t chest = marker_named(staged, "STRN");
  std::vector<std::vector<Vec3>> strays(sound.frame_count, {Vec3(3, 1, 3)});
  for (std::size_t f = kSecondOfWalking.begin; f < kSecondOfWalking.end; ++f) {
    std::swap(staged.markers.at(f, elbow), staged.markers.at(f, chest));
    strays[f].push_back(*std::exchange(staged.markers.at(f, toe), std::nullopt));
  }
  const SolvedTake solved = solve_take(staged.actor, staged.markers, {.strays = strays});
  ASSERT_TRUE(solved.relabelled);
  EXPECT_EQ(solved.relabelled->changes.size(), 3);
  EXPECT_TRUE(solved.relabelled->markers.samples == sound.samples);
  const std::vector<SettledSamples> settled{{elbow, kSecondOfWalking}};
  EXPECT_EQ(solve_take(staged.actor, staged.markers, {.strays = strays, .settled = settled})
                .relabelled.value()
                .changes.size(),
            1);
}

}  // namespace
}  // namespace sinew::test
