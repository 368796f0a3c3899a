#include <gmock/gmock.h>

#include <csignal>

#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "core/props/prop_take.hpp"
#include "core/props/prop_tracker.hpp"
#include "formats/actor_file.hpp"
#include "formats/bvh/bvh.hpp"
#include "formats/character/character_file.hpp"
#include "formats/file.hpp"
#include "formats/prop_file.hpp"
#include "pipeline/offline/take_props.hpp"
#include "tests/support/process.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Prop sword(std::size_t markers = 5) {
  Prop prop{"Sword",
            {"Hilt", "Guard", "Quillon", "Tip", "Fuller"},
            {{0, 0, 0}, {0.09, 0.12, 0}, {-0.06, 0.14, 0.01}, {0, 0.7, 0}, {0.01, 0.41, 0.04}}};
  prop.marker_names.resize(markers);
  prop.offsets.resize(markers);
  return prop;
}

// Swung round the performer at up to 9 m/s.
Rigid3 swing(double time_s) {
  return {about(Vec3::UnitY(), 2 * time_s) * about(Vec3::UnitX(), 1.5 * std::sin(7 * time_s)),
          {std::cos(time_s), 1.2, std::sin(time_s)}};
}

PropPerformance swung(const Prop& prop, std::size_t frames, double rate) {
  Random random(3);
  PropPerformance truth{prop};
  for (std::size_t f = 0; f < frames; ++f) {
    PropFrame& frame = truth.frames.emplace_back(PropFrame{swing(f / rate), true});
    for (const Vec3& offset : prop.offsets) {
      frame.markers.emplace_back(*frame.world_from_prop * offset + random.normal3(0.0002));
    }
  }
  return truth;
}

MarkerTake alone(const PropPerformance& prop, double rate) {
  return with_prop_markers({.rate = rate, .frame_count = prop.frames.size()}, {&prop, 1});
}

// No names, a new order in each frame, and a ghost in every other.
MarkerTake as_cloud(MarkerTake take) {
  Random random(4);
  std::vector<std::optional<std::size_t>> columns(take.names.size() + 1);
  for (std::size_t c = 0; c < take.names.size(); ++c) columns[c] = c;
  take = select_markers(take, columns);
  for (std::size_t f = 0; f < take.frame_count; ++f) {
    if (f % 2 == 0) take.at(f, columns.size() - 1) = Vec3(0, 1, 0) + random.normal3(0.5);
    for (std::size_t c = 0; c < columns.size(); ++c) {
      take.names[c] = "*" + std::to_string(c);
      std::swap(take.at(f, c), take.at(f, random.below(c + 1)));
    }
  }
  return take;
}

void expect_on_the_swing(const PropFrame& frame, double time_s) {
  const Rigid3 truth = swing(time_s);
  EXPECT_LT((frame.world_from_prop->translation - truth.translation).norm(), 0.002) << time_s;
  EXPECT_LT(frame.world_from_prop->rotation.angularDistance(truth.rotation), radians(1)) << time_s;
}

TEST(Props, OneIsFollowedThroughABodysPointsAndFoundAgainAfterItWasHidden) {
  const SyntheticTake body(4, 120);
  PropPerformance truth = swung(sword(), 480, 120);
  for (std::size_t f = 0; f < 480; ++f) {
    if (f % 40 > 10) truth.frames[f].markers[f / 40 % 5].reset();
    if (f >= 200 && f < 260) std::ranges::fill(truth.frames[f].markers, std::nullopt);
  }
  MarkerTake points = as_cloud(with_prop_markers(body.markers, {&truth, 1}));
  const std::size_t before = count_seen(points.samples);
  const std::vector<PropFrame> found = track_props({&truth.prop, 1}, points, false).at(0);
  std::size_t named = 0;
  for (std::size_t f = 0; f < found.size(); ++f) {
    ASSERT_EQ(found[f].markers, truth.frames[f].markers) << f;
    named += count_seen(found[f].markers);
    if (found[f].tracked) expect_on_the_swing(found[f], f / 120.0);
  }
  EXPECT_EQ(count_seen(points.samples), before - named);
}

// A twin of the sword, which is swung a metre above it.
PropPerformance twin_of(PropPerformance prop) {
  prop.prop.name = "Twin";
  for (PropFrame& frame : prop.frames) {
    frame.world_from_prop->translation.y() += 1;
    for (Sample& marker : frame.markers) marker->y() += 1;
  }
  return prop;
}

TEST(Props, TwoOfOneShapeNeverTakeEachOthersPoints) {
  // Each is hidden alone, and then both are, until either comes back first.
  for (const std::size_t back_first : {0, 1}) {
    std::vector truth{swung(sword(4), 240, 60), twin_of(swung(sword(4), 240, 60))};
    const auto is_hidden = [&](std::size_t p, std::size_t f) {
      return (f >= 50 + 50 * p && f < 62 + 50 * p) ||
             (f >= 180 && f < (p == back_first ? 183 : 190));
    };
    for (std::size_t p = 0; p < 2; ++p) {
      for (std::size_t f = 0; f < 240; ++f) {
        if (is_hidden(p, f)) truth[p].frames[f].markers.assign(4, std::nullopt);
      }
    }
    MarkerTake points = as_cloud(with_prop_markers({.rate = 60, .frame_count = 240}, truth));
    const auto found = track_props(std::vector{truth[0].prop, truth[1].prop}, points, false);
    for (const std::vector<PropFrame>& path : found) {
      const std::size_t p = path[0].world_from_prop->translation.y() > 1.7 ? 1 : 0;
      for (std::size_t f = 0; f < 240; ++f)
        ASSERT_EQ(path[f].markers, truth[p].frames[f].markers) << f;
    }
  }
}

TEST(Props, OneThatIsAbsentIsNotFoundOnABodyOrInGhosts) {
  MarkerTake points = as_cloud(SyntheticTake(8).markers);
  const Prop prop = sword();
  EXPECT_EQ((PropPerformance{prop, track_props({&prop, 1}, points, false)[0]}.frames_tracked()), 0);
}

TEST(Props, ThreeMarkersMustLastBeforeTheyAreShownAndALossIsTold) {
  const PropPerformance truth = swung(sword(3), 50, 100);
  PropTracker tracker({&truth.prop, 1}, 100);
  std::vector<std::string> told;
  for (std::int64_t f = 0; f < 200; ++f) {
    std::vector<Vec3> points = f < 50 ? seen_points(truth.frames[f].markers) : std::vector<Vec3>();
    tracker.claim_sure({f}, points);
    tracker.claim_rest(points);
    ASSERT_EQ(tracker.frames()[0].tracked, f >= 5 && f < 50) << f;
    for (const Notice& notice : tracker.notices()) told.push_back(notice.kind);
  }
  expect_on_the_swing(tracker.frames()[0], 0.49);
  EXPECT_THAT(told, testing::ElementsAre("prop_lost"));
}

TEST(Props, ASymmetricOneIsSaidToBeSoAndDoesNotFlipWhileItIsSeen) {
  const Prop plate{"Plate",
                   {"A", "B", "C", "D"},
                   {{0.2, 0, 0.1}, {-0.2, 0, 0.1}, {-0.2, 0, -0.1}, {0.2, 0, -0.1}}};
  const MarkerTake named = alone(swung(plate, 200, 60), 60);
  EXPECT_TRUE(define_prop("Plate", named).symmetric);
  MarkerTake points = as_cloud(named);
  const std::vector<PropFrame> found = track_props({&plate, 1}, points, true).at(0);
  for (std::size_t f = 0; f < found.size(); ++f) {
    const Quat rotated =
        found[f].world_from_prop->rotation * found[0].world_from_prop->rotation.conjugate();
    ASSERT_LT(rotated.angularDistance(swing(f / 60.0).rotation), radians(1)) << f;
  }
}

TEST(Props, TheShapeIsLearnedWithOrWithoutNames) {
  const MarkerTake named = alone(swung(sword(), 300, 100), 100);
  for (const DefinedProp& defined :
       {define_prop("S", named), discover_prop("S", as_cloud(named))}) {
    EXPECT_FALSE(defined.symmetric);
    EXPECT_EQ(
        match_near(defined.prop, {{1, 0, 0, 0}, {0.008, 0.274, 0.01}}, sword().offsets, 0.05).count,
        5);
    EXPECT_NEAR(diameter(defined.prop), 0.7, 0.0001);
  }
}

TEST(Props, MarkersInALineOrOnTwoLimbsAreRefused) {
  const Prop rod{"Rod", {"A", "B", "C"}, {{0, 0, 0}, {0, 0.2, 0}, {0, 0.5, 0}}};
  EXPECT_THAT([&] { define_prop("Rod", alone(swung(rod, 9, 60), 60)); },
              ThrowsMessage<std::runtime_error>(HasSubstr("in a line")));
  const std::vector<std::size_t> scattered{0, 12, 25, 38};
  EXPECT_THAT([&] { define_prop("Body", select_markers(SyntheticTake(3).markers, scattered)); },
              ThrowsMessage<std::runtime_error>(HasSubstr("not on one rigid thing")));
}

TEST(Props, AFileComesBackAndABadOneNamesItsLine) {
  const Scratch folder;
  write_prop(folder / "a.toml", sword());
  EXPECT_EQ(read_prop(folder / "a.toml").offsets, sword().offsets);
  std::string text = read_file(folder / "a.toml", 1000);
  write_file(folder / "b.toml", text.replace(text.find("0.70000"), 7, "\"far\""));
  EXPECT_THAT([&] { read_prop(folder / "b.toml"); },
              ThrowsMessage<FileError>(HasSubstr("b.toml: line 9: offset must be three numbers")));
}

TEST(Props, OneIsDefinedFromASelectionSolvedAndLabelled) {
  const Scratch folder;
  SyntheticTake take(3);
  const PropPerformance truth = swung(sword(), take.markers.frame_count, 60);
  take.markers = with_prop_markers(take.markers, {&truth, 1});
  const std::string named = take.write(folder / "named.c3d");
  const std::string prop = folder / "Sword.toml";
  ASSERT_EQ(
      run_sinew({"prop", named, "--markers", "hilt,Guard,Quillon,Sword:Tip", "-o", prop}).status,
      0);
  write_actor(folder / "actor.toml", take.actor);
  take.markers = as_cloud(take.markers);
  const std::string cloud = take.write(folder / "cloud.c3d");
  const std::vector<std::string> cast{"--prop", prop, "--subject", folder / "actor.toml"};
  const auto run_with_cast = [&](std::vector<std::string> words) {
    words.insert(words.end(), cast.begin(), cast.end());
    const Outcome outcome = run_sinew(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  };
  for (const std::string& input : {named, cloud}) {
    run_with_cast({"solve", input, "-o", folder / "out.bvh"});
    const Pose last = read_bvh(folder / "out-Sword.bvh").frames.at(179).pose;
    const Vec3 tip = last.root_position + last.rotations[0] * read_prop(prop).offsets[3];
    EXPECT_LT((tip - *truth.frames[179].markers[3]).norm(), 0.001) << input;
  }
  run_with_cast({"label", cloud, "-o", folder / "out.trc"});
  const MarkerTake labelled = read_marker_file(folder / "out.trc").take;
  const std::size_t tip = std::ranges::find(labelled.names, "Sword:Tip") - labelled.names.begin();
  ASSERT_LT(tip, labelled.names.size());
  EXPECT_LT((labelled.at(90, tip).value() - *truth.frames[90].markers[3]).norm(), 1e-5);
}

TEST(Props, OneThatWasTrackedLiveNeedsNoFileAfterwards) {
  const Scratch folder;
  SyntheticTake take(3);
  const PropPerformance truth = swung(sword(), take.markers.frame_count, 60);
  take.markers = with_prop_markers(take.markers, {&truth, 1});
  write_prop(folder / "Sword.toml", sword());
  Process server({program("sinew"), "serve", "--listen=127.0.0.1:0", "--play",
                  take.write(folder / "fight.c3d"), "--prop", folder / "Sword.toml", "--record",
                  folder / "takes"});
  ASSERT_EQ(run_sinew({"watch", server.first_line(), "--frames", "90"}).status, 0);
  server.signal(SIGHUP);
  ASSERT_EQ(server.wait().status, 0);
  const std::string recorded = folder / "takes/take_001.sinew";
  for (std::vector<std::string> words :
       {std::vector<std::string>{"convert", recorded}, {"solve", recorded, "-o"}}) {
    words.push_back(folder / (words[0] + ".bvh"));
    ASSERT_EQ(run_sinew(words).status, 0);
    const Motion prop = read_bvh(folder / (words[0] + "-Sword.bvh"));
    // It goes round at a radius of a metre.
    const Vec3 place = prop.frames.at(60).pose.root_position;
    EXPECT_NEAR((place - Vec3(0, 1.2, 0)).norm(), 1, 0.002) << words[0];
  }
  ASSERT_EQ(run_sinew({"retarget", recorded, "--character=brute", "-o", folder / "a.glb"}).status,
            0);
  EXPECT_THAT(contents(folder / "a.glb"), HasSubstr(R"("name":"Sword")"));
}

TEST(Props, OneReachesEveryFormatAndLosesTheCharactersTravel) {
  const Scratch folder;
  SyntheticTake take(3);
  const PropPerformance truth = swung(sword(), take.markers.frame_count, 60);
  take.markers = with_prop_markers(take.markers, {&truth, 1});
  take.write(folder / "fight.c3d");
  write_prop(folder / "Sword.toml", sword());
  const auto retarget = [&](const std::string& output, std::vector<std::string> more = {}) {
    more.insert(more.begin(), {"retarget", folder / "fight.c3d", "--prop", folder / "Sword.toml",
                               "--character", "mannequin", "-o", folder / output});
    EXPECT_EQ(run_sinew(more).status, 0);
  };
  retarget("a.bvh");
  const Vec3 last = read_bvh(folder / "a-Sword.bvh").frames.at(179).pose.root_position;
  for (const char* name : {"a.fbx", "a.glb"}) {
    retarget(name);
    const CharacterFile file = read_character(folder / name);
    const auto node = std::ranges::find(file.model.nodes, "Sword", &Model::Node::name);
    const Affine place = file.read_clip(0).nodes.at(node - file.model.nodes.begin())(179.0 / 60);
    EXPECT_LT((place.translation() - last).norm(), 1e-4) << name;
  }
  retarget("b.bvh", {"--in-place"});
  const auto reach = [&](const std::string& stem) {
    return (read_bvh(folder / (stem + "-Sword.bvh")).frames.at(179).pose.root_position -
            read_bvh(folder / (stem + ".bvh")).frames.at(179).pose.root_position)
        .norm();
  };
  EXPECT_NEAR(reach("b"), reach("a"), 1e-4);
}

}  // namespace
}  // namespace sinew::test
