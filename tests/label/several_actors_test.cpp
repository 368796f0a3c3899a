#include <gmock/gmock.h>

#include "core/label/cast.hpp"
#include "tests/label/embrace.hpp"

namespace sinew::test {
namespace {

// Nothing tells twins apart but their past, so the first frames decide who is who.
Answer as_first_named(const Show& show, Answer answer) {
  if (show.tally(answer, 0, 15).traded > show.tally(answer, 0, 15).right) {
    std::swap(answer[0], answer[1]);
  }
  return answer;
}

class Embrace : public testing::TestWithParam<std::tuple<std::string, std::uint64_t>> {};

// The first actor has the seed 1, so that the second is their twin, or of nearly their build.
INSTANTIATE_TEST_SUITE_P(BuiltIn, Embrace,
                         testing::Combine(testing::Values("CMU", "Plug-in Gait", "Vicon 53"),
                                          testing::Values(1, 2)));

TEST_P(Embrace, TwoActorsWhoEmbraceAndPartNeverTradeIdentities) {
  const auto& [set, seed] = GetParam();
  Show show = embrace(set, {.seed = 1}, {.seed = seed});
  show.film({.seed = seed});
  for (Answer answer : {show.live(), show.offline()}) {
    if (seed == 1) answer = as_first_named(show, answer);
    const LabelTally whole = show.tally(answer);
    EXPECT_GT(whole.f1(), 0.99);
    EXPECT_LT(whole.traded, 0.003 * whole.named) << "single markers, where the bodies touch";
    EXPECT_EQ(show.tally(answer, 380).traded, 0);
  }
  EXPECT_THAT(show.notices, testing::UnorderedElementsAre("actor_found A", "actor_found B"));
}

class SeveralActors : public testing::Test, public Show {};

TEST_F(SeveralActors, EnterCrossLeaveAndComeBackAsThemselves) {
  for (std::uint64_t a = 0; a < 3; ++a) {
    add("CMU", {.seed = a + 1}, 480, Vec3(0.9 * static_cast<double>(a), 0, 0),
        2.5 * static_cast<double>(a));
  }
  hide(0, "Hips", 0, 60);
  hide(1, "Hips", 200, 300);
  hide(2, "Hips", 150, 330);
  film();
  const Answer answer = live();
  for (const std::size_t entry : {0, 60, 300, 330}) {
    EXPECT_GT(tally(answer, entry + 15, entry + 30).f1(), 0.97) << entry;
  }
  EXPECT_LT(tally(answer).traded, 50);
  EXPECT_GT(tally(offline()).f1(), 0.997);
}

TEST_F(SeveralActors, TwinsAreKnownAgainByWhereTheyWere) {
  add("CMU", {}, 200);
  add("CMU", {}, 200, Vec3(4, 0, 0), 3);
  for (const std::size_t gap : {40, 100, 150}) {
    hide(0, "Hips", gap, gap + 25);
    hide(1, "Hips", gap, gap + (gap == 100 ? 20 : 30));
  }
  film();
  const LabelTally whole = tally(as_first_named(*this, live()));
  EXPECT_EQ(whole.traded, 0);
  EXPECT_GT(whole.f1(), 0.95);
}

TEST_F(SeveralActors, ABodyUnderTheWrongNameIsHandedToItsOwner) {
  add("CMU", {.seed = 1}, 120);
  add("CMU", {.seed = 2}, 120, Vec3(3, 0, 0));
  film(kUndamaged);
  Labeller labeller({}, kShowRate);
  labeller.process(cloud[0]);
  for (const Actor& actor : actors) labeller.add_actor(actor);
  for (const std::size_t a : {0, 1}) labeller.place_actor(a, truths[1 - a].frame(0));
  cloud.erase(cloud.begin());
  const Answer answer = live(labeller);
  EXPECT_GT(tally(answer, 1, 2).traded, 70);
  EXPECT_EQ(tally(answer, 40).f1(), 1);
}

TEST_F(SeveralActors, TenAreAllFoundWithinASecond) {
  for (std::uint64_t a = 0; a < 10; ++a) {
    const auto along = static_cast<double>(a);
    add("Vicon 53", {.seed = a + 1, .scale = 0.88 + 0.025 * along}, 90,
        Vec3(3 * std::floor(along / 3), 0, 3 * std::fmod(along, 3)), along);
  }
  film();
  EXPECT_GT(tally(live(), 60).f1(), 0.995);
}

TEST_F(SeveralActors, OneWhoIsAbsentIsNotFoundInOthersAndCostsLittle) {
  add("CMU", {.seed = 1}, 600);
  add("CMU", {.seed = 2, .scale = 0.88, .misplacement_m = 0.03}, 600, Vec3(3, 0, 0));
  add("Vicon 53", {.seed = 3}, 600, Vec3(0, 0, 3));
  film();
  Cast cast(kShowRate);
  cast.add(actors[0], 0);
  cast.add(dressed_in("CMU", {.seed = 7, .scale = 1.05}), 0);
  Work spent = 0;
  for (const PointFrame& frame : cloud) {
    const bool following = cast.members()[0]->found();
    cast.follow(frame.stamp, frame.points);
    cast.search();
    ASSERT_FALSE(cast.members()[1]->found()) << frame.stamp.index;
    EXPECT_LT(cast.search_work(), following ? 1500 : 5200);
    if (frame.stamp.index >= 120) spent += cast.search_work();
  }
  EXPECT_TRUE(cast.members()[0]->found());
  EXPECT_LT(spent / 8, 5000) << "a second";
}

}  // namespace
}  // namespace sinew::test
