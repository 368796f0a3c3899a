#include <gmock/gmock.h>

#include "core/math/rotation.hpp"
#include "tests/pipeline/staged.hpp"

namespace sinew::test {
namespace {

class MarkerFaults : public testing::TestWithParam<bool> {
 protected:
  std::size_t marker(const std::string& name) const {
    return std::ranges::find(staged.markers.names, name) - staged.markers.names.begin();
  }
  SolvedTake solve(const MarkerTake& markers) const {
    return solve_take(staged.actor, markers, {.live = GetParam()});
  }
  static void blank(MarkerTake& markers, std::size_t which, std::size_t begin, std::size_t end) {
    for (std::size_t f = begin; f < end; ++f) markers.at(f, which).reset();
  }

  Staged staged{"CMU", {}, 0.0005, 60};
};

TEST_P(MarkerFaults, ASoundTakeHasNone) { EXPECT_TRUE(solve(staged.markers).faults.empty()); }

TEST_P(MarkerFaults, AShiftedMarkerIsReportedAndNoLongerPullsUntilItIsPutBack) {
  for (const char* name : {"LTHI", "RFWT", "STRN", "RUPA", "LFHD"}) {
    const std::size_t shifted = marker(name);
    MarkerTake without = staged.markers;
    MarkerTake damaged = staged.markers;
    blank(without, shifted, 200, 600);
    for (std::size_t f = 200; f < 600; ++f) {
      const Rigid3 bone = world_from_joint(staged.actor.skeleton, staged.motion.frames[f].pose,
                                           staged.actor.markers[shifted].bone);
      *damaged.at(f, shifted) += bone.rotation * Vec3(0.025, -0.025, 0);
    }
    SolvedTake solved = solve(damaged);
    ASSERT_EQ(solved.faults.size(), 1) << name;
    const MarkerFault& fault = solved.faults[0];
    EXPECT_EQ(std::tie(fault.marker, fault.kind), std::tuple(shifted, MarkerFault::Kind::kShifted));
    EXPECT_NEAR(fault.begin, 200, 3) << name;
    EXPECT_NEAR(fault.end.value(), 600, 3) << name;
    EXPECT_NEAR(fault.distance_m, 0.035, 0.008) << name;
    solved.motion.frames.resize(600);
    EXPECT_LT(error_between(solved.motion, solve(without).motion, 400).mean_m, 5e-5) << name;
  }
}

TEST_P(MarkerFaults, AFallenMarkerIsReportedAndTheLimbGoesOnWithoutIt) {
  for (const char* name : {"LKNE", "RFIN", "LTOE"}) {
    MarkerTake damaged = staged.markers;
    const std::size_t fallen = marker(name);
    const Vec3 floor = staged.markers.at(100, fallen)->cwiseProduct(Vec3(1, 0, 1));
    for (std::size_t f = 100; f < damaged.frame_count; ++f) damaged.at(f, fallen) = floor;
    const SolvedTake solved = solve(damaged);
    ASSERT_EQ(solved.faults.size(), 1) << name;
    EXPECT_EQ(std::tie(solved.faults[0].marker, solved.faults[0].kind),
              std::tuple(fallen, MarkerFault::Kind::kFallen));
    EXPECT_LT(error_between(solved.motion, solve(staged.markers).motion, 200).worst_m, 0.02)
        << name;
  }
}

TEST_P(MarkerFaults, OneThatVanishesForLongIsReported) {
  blank(staged.markers, marker("C7"), 100, 200);
  blank(staged.markers, marker("T10"), 300, staged.markers.frame_count);
  const std::vector<MarkerFault> faults = solve(staged.markers).faults;
  ASSERT_EQ(faults.size(), 1);
  EXPECT_EQ(std::tie(faults[0].marker, faults[0].kind, faults[0].begin),
            std::tuple(marker("T10"), MarkerFault::Kind::kMissing, 300));
}

TEST_P(MarkerFaults, ALostActorHoldsThePoseAndBlendsBackFacingTheOtherWay) {
  MarkerTake damaged = staged.markers;
  const Quat rotation = about(Vec3::UnitY(), kPi);
  for (std::size_t m = 0; m < damaged.names.size(); ++m) {
    blank(damaged, m, 100, 220);
    for (std::size_t f = 220; f < damaged.frame_count; ++f)
      damaged.at(f, m) = rotation * *damaged.at(f, m);
  }
  const Motion motion = solve(damaged).motion;
  EXPECT_LT((joint_at(motion, 180, "Head") - joint_at(motion, 130, "Head")).norm(), 0.01);
  const double apart = (joint_at(motion, 250, "Head") - joint_at(motion, 180, "Head")).norm();
  ASSERT_GT(apart, 0.5);
  for (std::size_t f = 180; f < 250; ++f) {
    EXPECT_LT((joint_at(motion, f + 1, "Head") - joint_at(motion, f, "Head")).norm(), apart / 7)
        << f;
  }
  const std::size_t back = GetParam() ? 240 : 221;
  EXPECT_LT(
      (joint_at(motion, back, "Head") - rotation * joint_at(staged.motion, back, "Head")).norm(),
      0.02);
}

INSTANTIATE_TEST_SUITE_P(LiveAndOffline, MarkerFaults, testing::Bool());

}  // namespace
}  // namespace sinew::test
