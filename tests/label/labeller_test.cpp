#include "core/label/labeller.hpp"

#include <gtest/gtest.h>

#include "core/label/label_take.hpp"
#include "formats/marker_sets.hpp"
#include "sim/performer.hpp"

namespace sinew::test {
namespace {

constexpr double kLabelRate = 60;

struct LabelTally {
  double right = 0;
  double named = 0;
  double shown = 0;

  void add(std::span<const Sample> truth, std::span<const Sample> answer) {
    for (std::size_t m = 0; m < truth.size(); ++m)
      right += truth[m] && truth[m] == answer[m] ? 1 : 0;
    named += static_cast<double>(count_seen(answer.first(truth.size())));
    shown += static_cast<double>(count_seen(truth));
  }
  double f1() const { return 2 * right / (named + shown); }
};

class Labelling : public testing::Test {
 protected:
  explicit Labelling(std::string_view set = "CMU")
      : actor_(make_actor(built_in_marker_set(set), {.seed = 4})),
        truth_(record_markers(actor_, perform(actor_.skeleton, kLabelRate, 4), 0.002, 4)) {}

  PointFrame cloud(std::span<const Sample> markers, std::size_t index,
                   std::vector<Vec3> ghosts = {}) {
    PointFrame frame{{.index = static_cast<std::int64_t>(index)}, std::move(ghosts)};
    for (const Vec3& point : seen_points(markers)) frame.points.push_back(point);
    for (std::size_t i = frame.points.size(); i > 1; --i) {
      std::swap(frame.points[i - 1], frame.points[random_.below(i)]);
    }
    return frame;
  }

  double f1_of(std::size_t f, const MarkerFrame& answer) const {
    LabelTally tally;
    tally.add(truth_.frame(f), answer.markers);
    return tally.f1();
  }

  // Plays the true markers from frame `first` up to `end`, and scores the last of them.
  double play(std::size_t first, std::size_t end) {
    for (std::size_t f = first; f + 1 < end; ++f) labeller_.process(cloud(truth_.frame(f), f));
    return f1_of(end - 1, labeller_.process(cloud(truth_.frame(end - 1), end - 1)));
  }

  void hide_below(std::string_view bone, std::size_t first, std::size_t end) {
    for (std::size_t m = 0; m < actor_.markers.size(); ++m) {
      if (!actor_.skeleton.is_below(actor_.markers[m].bone, actor_.skeleton.index_of(bone)))
        continue;
      for (std::size_t f = first; f < end; ++f) truth_.at(f, m).reset();
    }
  }

  Actor actor_;
  MarkerTake truth_;
  Labeller labeller_{actor_, kLabelRate};
  Random random_{9};
};

class LabellingEachSet : public testing::WithParamInterface<std::string>, public Labelling {
 protected:
  LabellingEachSet() : Labelling(GetParam()) {}
};

INSTANTIATE_TEST_SUITE_P(BuiltIn, LabellingEachSet,
                         testing::Values("CMU", "Plug-in Gait", "Vicon 53"));

TEST_P(LabellingEachSet, FindsTheBodyInOneFrameWhicheverWayItLies) {
  LabelTally tally;
  for (std::size_t f = 0; f < truth_.frame_count; f += 80) {
    MarkerTake turned = select_frames(truth_, std::array{f});
    transform(turned, random_.rotation().toRotationMatrix());
    PointFrame frame = cloud(turned.frame(0), f);
    frame.stamp.cut = true;
    tally.add(turned.frame(0), labeller_.process(frame).markers);
  }
  EXPECT_GT(tally.f1(), 0.98);
}

TEST_P(LabellingEachSet, FollowsThroughHiddenMarkersAndGhosts) {
  const MarkerTake whole = truth_;
  std::array<std::size_t, 8> chosen{};
  std::array<Vec3, 3> away{};
  LabelTally tally;
  for (std::size_t f = 0; f < truth_.frame_count; ++f) {
    if (f % 20 == 0) {
      for (std::size_t& m : chosen) m = random_.below(actor_.markers.size());
      for (Vec3& shift : away) shift = random_.direction() * random_.uniform(0.05, 0.4);
    }
    std::vector<Vec3> ghosts(away.size());
    for (std::size_t i = 0; i < away.size(); ++i) ghosts[i] = *whole.at(f, chosen[i]) + away[i];
    for (const std::size_t m : std::span(chosen).subspan(away.size())) truth_.at(f, m).reset();
    const PointFrame frame = cloud(truth_.frame(f), f, ghosts);
    const MarkerFrame& answer = labeller_.process(frame);
    tally.add(truth_.frame(f), answer.markers);
    ASSERT_EQ(count_seen(answer.markers) + labeller_.strays().size(), frame.points.size());
  }
  EXPECT_GT(tally.f1(), 0.99);
}

TEST_F(Labelling, RecoversLimbsThatMovedWhileHidden) {
  hide_below("RightArm", 10, 800);
  hide_below("LeftUpLeg", 10, 800);
  EXPECT_EQ(play(0, 800), 1);
  EXPECT_EQ(play(800, 815), 1);
}

TEST_F(Labelling, DropsAGhostOnceTheMarkerThatItStoodForIsBack) {
  const auto knee =
      static_cast<std::size_t>(std::ranges::find(truth_.names, "LKNE") - truth_.names.begin());
  for (std::size_t f = 0; f < 40; ++f) {
    std::vector<Sample> shown(truth_.frame(f).begin(), truth_.frame(f).end());
    const Vec3 ghost = *shown[knee] + Vec3(0.025, 0, 0);
    if (f < 20) shown[knee].reset();
    const MarkerFrame& answer = labeller_.process(cloud(shown, f, {ghost}));
    EXPECT_TRUE(f < 35 || answer.markers[knee] == shown[knee]) << f;
  }
}

TEST_F(Labelling, UndoesASwapOfTheLegs) {
  const std::vector<Vec3> points = seen_points(truth_.frame(30));
  BodyMatch match{.labels = Labels(points.size())};
  Labels right(points.size());
  for (std::size_t m = 0; m < points.size(); ++m) {
    right[m] = match.labels[m] = m;
    const std::string& bone = actor_.skeleton[actor_.markers[m].bone].name;
    if (!bone.ends_with("Foot") && !bone.ends_with("Leg") && !bone.ends_with("ToeBase")) continue;
    const std::string twin = (bone[0] == 'L' ? 'R' : 'L') + truth_.names[m].substr(1);
    match.labels[m] = std::ranges::find(truth_.names, twin) - truth_.names.begin();
  }
  ASSERT_NE(match.labels, right);
  BodyMatcher(actor_).find_pose(points, match);
  BodySearch search(actor_);
  for (int frame = 0; frame < 24; ++frame) search.mend_parts(points, Labels(match.labels), match);
  EXPECT_EQ(match.labels, right);
}

TEST_F(Labelling, BridgesDroppedFramesAndStartsOverAfterALongHole) {
  play(0, 20);
  EXPECT_EQ(play(23, 24), 1);
  EXPECT_GT(play(400, 401), 0.9);
}

TEST_F(Labelling, FollowsAcrossHolesInTheFramesWithFewSearches) {
  LabelTally tally;
  for (std::size_t f = 0; f < truth_.frame_count; f += 8) {
    tally.add(truth_.frame(f), labeller_.process(cloud(truth_.frame(f), f)).markers);
  }
  EXPECT_GT(tally.f1(), 0.98);
  EXPECT_LE(labeller_.searches(), 3);
}

TEST_F(Labelling, HolesInTheFramesEarnNoSearches) {
  for (std::int64_t step = 0; step < 60; ++step) {
    PointFrame frame{{.index = 30 * step}, std::vector<Vec3>(45)};
    for (Vec3& point : frame.points) point = random_.normal3(0.4);
    labeller_.process(frame);
  }
  EXPECT_LE(labeller_.searches(), 8);
  EXPECT_EQ(play(0, 30), 1);
}

TEST_F(Labelling, LosesAnActorWhoLeavesAndFindsThemAgain) {
  hide_below("Hips", 20, 60);
  play(0, 60);
  EXPECT_FALSE(labeller_.found());
  EXPECT_EQ(play(60, 75), 1);
}

TEST_F(Labelling, NamesNothingInACloudWithNoBody) {
  for (const std::size_t count : {0, 5, 45, 45, 80, 150, 3000}) {
    PointFrame frame{{.cut = true}, {Vec3::Constant(std::nan(""))}};
    while (frame.points.size() < count) {
      frame.points.emplace_back(random_.normal3().cwiseProduct(Vec3(0.3, 0.6, 0.3)));
    }
    EXPECT_EQ(count_seen(labeller_.process(frame).markers), 0) << count;
  }
}

TEST_F(Labelling, AReplayGivesTheSameNames) {
  hide_below("LeftArm", 5, 40);
  Labeller second(actor_, kLabelRate);
  for (std::size_t f = 0; f < 80; ++f) {
    const PointFrame frame = cloud(truth_.frame(f), f, {*truth_.at(f, 0) + random_.normal3(0.2)});
    ASSERT_EQ(labeller_.process(frame).markers, second.process(frame).markers) << f;
  }
}

TEST_F(Labelling, OfflineNamesTheFramesBeforeTheBodyCouldBeFound) {
  truth_.frame_count = 60;
  for (const char* bone : {"LeftUpLeg", "RightUpLeg", "LeftArm"}) hide_below(bone, 0, 20);
  EXPECT_LE(label_take(truth_, {&actor_, 1}, {.live = true}).actors[0].frames_found, 40);
  const LabelledTake offline = label_take(truth_, {&actor_, 1});
  EXPECT_EQ(offline.actors[0].frames_found, 60);
  EXPECT_EQ(offline.unnamed_points, 0);
  EXPECT_TRUE(std::ranges::equal(offline.take.frame(0), truth_.frame(0)));
}

}  // namespace
}  // namespace sinew::test
