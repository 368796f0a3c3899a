#include <gmock/gmock.h>

#include "core/math/random.hpp"
#include "tests/label/show.hpp"

namespace sinew::test {
namespace {

class LabellingEachSet : public testing::TestWithParam<std::string>, public Show {};

INSTANTIATE_TEST_SUITE_P(BuiltIn, LabellingEachSet,
                         testing::Values("CMU", "Plug-in Gait", "Vicon 53"));

TEST_P(LabellingEachSet, FindsTheBodyInOneFrameWhicheverWayItLies) {
  add(GetParam(), {.seed = 4}, 960);
  film({.hidden = 3});
  Random random(9);
  std::vector<PointFrame> stills;
  for (std::size_t f = 0; f < cloud.size(); ++f) {
    const Quat rotation = random.rotation();
    for (Vec3& point : cloud[f].points) point = rotation * point;
    for (Sample& marker : std::span(&truths[0].at(f, 0), truths[0].names.size())) {
      marker = marker && f % 24 == 0 ? Sample(rotation * *marker) : std::nullopt;
    }
    if (f % 24 == 0) stills.push_back({{cloud[f].stamp.index, true}, cloud[f].points});
  }
  cloud = stills;
  EXPECT_GT(tally(live()).f1(), 0.97);
}

TEST_P(LabellingEachSet, FollowsThroughHiddenMarkersAndGhosts) {
  add(GetParam(), {.seed = 4}, 960);
  film();
  EXPECT_GT(tally(live()).f1(), 0.995);
  EXPECT_GT(tally(offline()).f1(), 0.998);
}

TEST_P(LabellingEachSet, BearsWithMarkersThatWerePutOnAnotherDay) {
  add(GetParam(), {.seed = 4}, 480);
  film();
  Random random(3);
  for (WornMarker& worn : actors[0].markers) worn.offset += random.normal3(0.008);
  EXPECT_GT(tally(live(), 15).f1(), 0.99);
}

TEST_P(LabellingEachSet, FollowsAnActorThatIsOnlyAGuess) {
  add(GetParam(), {.seed = 4, .scale = 1.03, .misplacement_m = 0.02}, 480);
  film();
  Labeller labeller({}, kShowRate);
  labeller.add_actor(dressed_in(GetParam(), {.proportion_variation = 0, .misplacement_m = 0}),
                     0.03);
  EXPECT_GT(tally(live(labeller), 15).f1(), 0.97);
}

class Labelling : public testing::Test, public Show {
 protected:
  Labelling() { add("CMU", {.seed = 4}, 300); }
};

TEST(LabellingASparseSet, SeldomTakesAGhostForALoneMarker) {
  Show show;
  show.add("Helen Hayes", {.seed = 4}, 960);
  show.film({.seed = 3});
  EXPECT_GT(show.tally(show.live()).f1(), 0.98);
  EXPECT_GT(show.tally(show.offline()).f1(), 0.995);
}

TEST_F(Labelling, RecoversLimbsThatMovedWhileHiddenWithoutLosingTheBody) {
  hide(0, "RightArm", 10, 215);
  hide(0, "LeftUpLeg", 10, 215);
  film(kUndamaged);
  const Answer answer = live();
  EXPECT_EQ(tally(answer, 0, 215).f1(), 1);
  EXPECT_EQ(tally(answer, 221).f1(), 1);
  EXPECT_THAT(notices, testing::ElementsAre("actor_found A"));
}

TEST_F(Labelling, DropsAGhostOnceTheMarkerThatItStoodForIsBack) {
  const std::size_t knee = marker("LKNE");
  const MarkerTake whole = truths[0];
  for (std::size_t f = 0; f < 20; ++f) truths[0].at(f, knee).reset();
  film(kUndamaged);
  for (std::size_t f = 0; f < 60; ++f) {
    cloud[f].points.emplace_back(*whole.at(f, knee) + Vec3(0.02, 0.02, 0.02));
  }
  EXPECT_EQ(tally(live(), 28).f1(), 1);
  EXPECT_EQ(tally(offline()).f1(), 1);
}

TEST_F(Labelling, UndoesASwapOfTheLegsAndOneOfTwoMarkers) {
  film(kUndamaged);
  std::vector<Sample> swapped(truths[0].frame(40).begin(), truths[0].frame(40).end());
  for (const std::string name : {"THI", "KNE", "SHN", "ANK", "HEE", "TOE", "MT5"}) {
    std::swap(swapped.at(marker("L" + name)), swapped.at(marker("R" + name)));
  }
  std::swap(swapped.at(marker("LFHD")), swapped.at(marker("RFHD")));
  Labeller labeller(actors, kShowRate);
  labeller.process(cloud[40]);
  labeller.place_actor(0, swapped);
  cloud.erase(cloud.begin(), cloud.begin() + 41);
  const Answer answer = live(labeller);
  EXPECT_EQ(tally(answer, 55).f1(), 1);
}

TEST_F(Labelling, FollowsOnFromWhereItIsPlacedAndAcrossARefit) {
  for (const char* bone : {"LeftUpLeg", "RightUpLeg", "LeftArm"}) hide(0, bone, 0, 300);
  film(kUndamaged);
  Labeller labeller(actors, kShowRate);
  EXPECT_EQ(count_seen(labeller.process(cloud[0]).actors[0].markers), 0);
  labeller.place_actor(0, truths[0].frame(0));
  labeller.process(cloud[1]);
  labeller.replace_actor(0, actors[0]);
  cloud.erase(cloud.begin(), cloud.begin() + 2);
  EXPECT_EQ(tally(live(labeller), 2).f1(), 1);
}

TEST_F(Labelling, FollowsAtAFewFramesASecond) {
  for (std::size_t f = 0; f < 300; ++f) {
    if (f % 5 != 0) hide(0, "Hips", f, f + 1);
  }
  film(kUndamaged);
  std::erase_if(cloud, [](const PointFrame& frame) { return frame.points.empty(); });
  EXPECT_GT(tally(live()).f1(), 0.98);
}

TEST_F(Labelling, BridgesABlinkAndSaysWhenAnActorLeavesAndReturns) {
  hide(0, "Hips", 50, 53);
  hide(0, "Hips", 100, 200);
  film(kUndamaged);
  const Answer answer = live();
  EXPECT_EQ(tally(answer, 58).f1(), 1);
  EXPECT_THAT(notices, testing::ElementsAre("actor_found A", "actor_found A over", "actor_lost A",
                                            "actor_lost A over", "actor_found A"));
}

TEST_F(Labelling, AMarkerThatFallsOffLosesItsNameForGood) {
  for (const char* name : {"LFIN", "RTOE", "STRN"}) {
    const std::size_t m = marker(name);
    for (std::size_t f = 61; f < 300; ++f) {
      Vec3 place = *truths[0].at(60, m);
      place.y() =
          std::max(0.007, place.y() - 4.9 * square(static_cast<double>(f - 60) / kShowRate));
      truths[0].at(f, m) = place;
    }
  }
  film(kUndamaged);
  for (const char* name : {"LFIN", "RTOE", "STRN"}) {
    for (std::size_t f = 61; f < 300; ++f) truths[0].at(f, marker(name)).reset();
  }
  EXPECT_EQ(tally(live(), 105).f1(), 1);
  EXPECT_EQ(tally(offline(), 105).f1(), 1);
}

TEST_F(Labelling, AMarkerThatShiftsKeepsItsNameEvenAcrossAGap) {
  const std::size_t thigh = marker("RTHI");
  for (std::size_t f = 60; f < 300; ++f) *truths[0].at(f, thigh) += Vec3(0, -0.04, 0);
  for (std::size_t f = 150; f < 200; ++f) truths[0].at(f, thigh).reset();
  film(kUndamaged);
  EXPECT_EQ(tally(live()).f1(), 1);
}

TEST_F(Labelling, NamesNothingInGhostsAndHandsThemAllBack) {
  Random random(5);
  Labeller labeller(actors, kShowRate);
  for (const std::size_t count : {0, 5, 30, 45, 80, 150, 400, 3000, 5000}) {
    PointFrame frame{{.cut = true}, {Vec3::Constant(std::nan("")), Vec3::Constant(1e300)}};
    while (frame.points.size() < count + 2) {
      frame.points.emplace_back(random.normal3().cwiseProduct(Vec3(0.2, 0.5, 0.2)));
    }
    for (; frame.stamp.index < 12; frame.stamp = {.index = frame.stamp.index + 1}) {
      ASSERT_EQ(labeller.process(frame).strays.size(), count);
      EXPECT_EQ(labeller.notices().size(), count > kMostLabelledPoints && frame.stamp.cut ? 1 : 0);
    }
  }
}

TEST_F(Labelling, AReplayGivesTheSameNames) {
  hide(0, "Hips", 50, 90);
  film();
  EXPECT_EQ(live()[0].samples, live()[0].samples);
}

TEST_F(Labelling, OfflineNamesTheFramesBeforeTheBodyCouldBeFound) {
  for (const char* bone : {"LeftUpLeg", "RightUpLeg", "LeftArm"}) hide(0, bone, 0, 100);
  film(kUndamaged);
  EXPECT_EQ(tally(live(), 0, 100).named, 0);
  EXPECT_EQ(tally(offline()).f1(), 1);
}

}  // namespace
}  // namespace sinew::test
