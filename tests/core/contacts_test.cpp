#include "core/contact/contacts.hpp"

#include <gtest/gtest.h>

#include "core/contact/foot_planter.hpp"
#include "core/math/rotation.hpp"
#include "formats/template_file.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {
namespace {

constexpr double kContactRate = 100;

FootReading level_foot(float speed, float height = 0) {
  return {speed, speed, speed, height, height, true};
}

FootContact live_contact(FootHold before, const FootReading& foot,
                         const ContactOptions& options = {}) {
  return next_contacts({{{.hold = before}}}, std::array{foot, level_foot(0)}, options)[0];
}

TEST(Contacts, ARestBeginsAtALowerSpeedThanItEnds) {
  using enum FootHold;
  EXPECT_EQ(live_contact(kNone, level_foot(0.05F)), (FootContact{true, true, kWhole}));
  EXPECT_EQ(live_contact(kNone, level_foot(0.11F)).hold, kNone);
  EXPECT_EQ(live_contact(kWhole, level_foot(0.11F)).hold, kWhole);
  EXPECT_EQ(live_contact(kWhole, level_foot(0.5F)), FootContact());
  EXPECT_EQ(live_contact(kWhole, FootReading()), FootContact());
}

TEST(Contacts, AFootRollsOverThePartThatIsStillAndLow) {
  EXPECT_EQ(live_contact(FootHold::kWhole, {0.5, 0.5, 0.01F, 0.05F, 0, true}),
            (FootContact{false, true, FootHold::kToe}));
  EXPECT_EQ(live_contact(FootHold::kNone, {0.5, 0.01F, 0.5, 0, 0.05F, true}),
            (FootContact{true, false, FootHold::kHeel}));
}

TEST(Contacts, AStepIsAsHighAsTheBodysSizeAllows) {
  const FootReading raised = level_foot(0, 0.4F);
  EXPECT_TRUE(live_contact(FootHold::kNone, raised).flat());
  EXPECT_EQ(live_contact(FootHold::kNone, raised, {.size = 0.6}),
            (FootContact{.hold = FootHold::kWhole}));
}

TEST(Contacts, OfflineABlipDoesNotEndARestAndAMomentsPauseIsNone) {
  FootHistory feet{std::vector(200, level_foot(3, 0.2F))};
  std::fill_n(feet[0].begin() + 20, 60, level_foot(0));
  std::fill_n(feet[0].begin() + 50, 2, level_foot(0.5F));
  std::fill_n(feet[0].begin() + 150, 2, level_foot(0));
  const std::vector<FootContacts> settled = settle_contacts(feet, 200, kContactRate, {});
  const auto rests =
      ranges_where(200, [&](std::size_t f) { return settled[f][0].hold != FootHold::kNone; });
  ASSERT_EQ(rests.size(), 1);
  EXPECT_NEAR(rests[0].begin, 19, 1);
  EXPECT_NEAR(rests[0].end, 77, 1);
}

const Leg& left_leg() {
  static const Leg leg = legs_of(human_skeleton())[0];
  return leg;
}

Rigid3 foot_along(double x) { return {.translation = {x, 0.08, 0}}; }

TEST(FootLock, AHeldFootStaysUntilItIsLeftTooFarBehindAndThenEasesBack) {
  FootLock lock(left_leg(), kContactRate, {.release_s = 0.1, .most_offset_m = 0.02});
  lock.restart(foot_along(0), foot_along(0));
  EXPECT_EQ(lock.next(foot_along(0.015), FootHold::kWhole).translation.x(), 0);
  EXPECT_NEAR(lock.next(foot_along(0.05), FootHold::kWhole).translation.x(), 0.03, 1e-12);
  for (int frame = 0; frame < 9; ++frame) lock.next(foot_along(0.05), FootHold::kNone);
  EXPECT_NEAR(lock.next(foot_along(0.05), FootHold::kNone).translation.x(),
              0.05 - 0.02 / std::exp(1), 1e-9);
}

TEST(FootLock, ARollingFootKeepsItsBallStill) {
  FootLock lock(left_leg(), kContactRate);
  lock.restart(foot_along(0), foot_along(0));
  const Vec3 ball = foot_along(0) * left_leg().ball;
  for (int frame = 1; frame <= 10; ++frame) {
    const Quat pitch = about(Vec3::UnitX(), 0.04 * frame);
    const Rigid3 posed{pitch, ball - pitch * left_leg().ball + Vec3(0.0004 * frame, 0, 0)};
    EXPECT_LT((lock.next(posed, FootHold::kToe) * left_leg().ball - ball).norm(), 1e-9);
  }
}

TEST(FootLock, OfflineARestIsAtItsMeanAndACreepingFootTakesAStep) {
  for (const double creep : {0.02, 0.1}) {
    std::vector<Rigid3> posed;
    for (int frame = 0; frame <= 300; ++frame) posed.push_back(foot_along(creep * frame / 300));
    std::vector holds(posed.size(), FootHold::kWhole);
    const std::vector<Rigid3> shown = plan_foot(posed, holds, left_leg(), kContactRate);
    EXPECT_EQ(std::ranges::count(holds, FootHold::kNone) > 0, creep > 0.06);
    for (std::size_t f = 1; f < shown.size(); ++f) {
      EXPECT_LE((shown[f].translation - posed[f].translation).norm(), 0.03);
      if (holds[f - 1] == FootHold::kWhole && holds[f] == FootHold::kWhole) {
        EXPECT_EQ(shown[f].translation, shown[f - 1].translation);
      }
    }
    if (creep < 0.06) {
      EXPECT_NEAR(shown[0].translation.x(), creep / 2, 1e-9);
    }
  }
}

TEST(FootPlanter, AFootOutOfAStraightLegsReachBringsThePelvisAlong) {
  const Skeleton& skeleton = human_skeleton();
  PoseFrame frame{.pose = rest_pose(skeleton)};
  std::vector<Rigid3> goals;
  for (const Leg& leg : legs_of(skeleton))
    goals.push_back({.translation = skeleton.rest_position(leg.ankle) - Vec3(0, 0.01, 0)});
  FootPlanter(skeleton, kContactRate).place(frame, goals);
  EXPECT_LT(
      (world_from_joint(skeleton, frame.pose, left_leg().ankle).translation - goals[0].translation)
          .norm(),
      1e-4);
  EXPECT_NEAR(frame.pose.root_position.y(), skeleton[0].offset.y() - 0.01, 2e-4);
}

}  // namespace
}  // namespace sinew::test
