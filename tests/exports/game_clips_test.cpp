#include <gmock/gmock.h>

#include "core/animate/poses.hpp"
#include "formats/bvh/bvh.hpp"
#include "formats/character/character_file.hpp"
#include "sim/performer.hpp"
#include "tests/support/files.hpp"
#include "tests/support/importers.hpp"
#include "tests/support/process.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

constexpr const char* kLoopEdits =
    "version = 1\n[[clip]]\ntake = 'walk.bvh'\nloop = 'travelling'\n[[mark]]\nname = 'hey you'\nat "
    "= 0.5\n";

class GameClips : public testing::Test {
 protected:
  // Five seconds along +X, away from the origin.
  GameClips() {
    keep_frames(walk_.frames, {120, 420});
    for (PoseFrame& frame : walk_.frames)
      animate::move(frame, {about(Vec3::UnitY(), kPi / 2), {2, 0, 3}});
    write_bvh(scratch_ / "walk.bvh", walk_);
  }

  Motion delivered(const std::string& source, const std::string& output,
                   std::vector<std::string> options) {
    options.insert(options.begin(), {"retarget", scratch_ / source, "-o", scratch_ / output});
    if (std::ranges::count(options, "--character") == 0)
      options.insert(options.end(), {"--character", "mannequin"});
    const Outcome outcome = run_sinew(options);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    if (output.ends_with(".bvh")) return read_bvh(scratch_ / output);
    return read_animated_character(scratch_ / output).motion;
  }

  static Rigid3 place(const Motion& motion, std::size_t frame, const std::string& joint) {
    return world_from_joint(motion.skeleton, motion.frames.at(frame).pose,
                            motion.skeleton.index_of(joint));
  }

  static void expect_closed(const Motion& loop, const std::string& carrier) {
    const std::size_t last = loop.frames.size() - 1;
    for (const Joint& joint :
         std::span(loop.skeleton.joints).subspan(loop.skeleton.index_of("Hips"))) {
      const auto local = [&](std::size_t f) -> Vec3 {
        const Vec3 at = place(loop, f, joint.name).translation;
        return carrier.empty() ? at : place(loop, f, carrier).inverse() * at;
      };
      double sharpest = 0;
      for (std::size_t f = 1; f < last; ++f)
        sharpest = std::max(sharpest, (local(f + 1) - 2 * local(f) + local(f - 1)).norm());
      ASSERT_LT((local(last) - local(0)).norm(), 0.001) << joint.name;
      ASSERT_LT((local(1) - 2 * local(0) + local(last - 1)).norm(), 1.1 * sharpest + 1e-5)
          << joint.name;
    }
  }

  Scratch scratch_;
  Motion walk_ = perform(human_skeleton(), 60, 1, Act::kWalk);
};

TEST_F(GameClips, ALoopClosesAtAnyRateWithOrWithoutItsTravel) {
  scratch_.write("loop.toml", kLoopEdits);
  for (const std::string fps : {"24", "29.97", "60", "144"}) {
    SCOPED_TRACE(fps);
    expect_closed(delivered("loop.toml", fps + "a.glb", {"--fps", fps, "--root-motion"}), "root");
    expect_closed(delivered("loop.toml", fps + "b.bvh", {"--fps", fps, "--in-place"}), "");
  }
  // A finished loop is known for one.
  delivered("loop.toml", "loop.bvh", {});
  expect_closed(
      delivered("loop.bvh", "again.fbx", {"--fps", "25", "--root-motion", "--character", "brute"}),
      "root");
}

TEST_F(GameClips, ARigWithoutARootGetsOneThatStartsAtTheOriginFacingForward) {
  const Motion still = delivered("walk.bvh", "plain.glb", {});
  EXPECT_FALSE(still.skeleton.find("root"));
  std::vector<Export> exports;
  for (const std::string name : {"a.glb", "a.fbx"}) {
    const Motion clip =
        delivered("walk.bvh", name, {"--root-motion", "--at-origin", "--curves", "--events"});
    EXPECT_LT(place(clip, 0, "root").translation.norm(), 0.001);
    const Vec3 way = place(clip, 299, "root").translation;
    EXPECT_NEAR(way.z(),
                (place(still, 299, "Hips").translation - place(still, 0, "Hips").translation).x(),
                0.05);
    EXPECT_LT(std::abs(way.x()), 0.15 * way.z());
    EXPECT_NEAR(way.y(), 0, 1e-4);
    EXPECT_NEAR(place(clip, 150, "Head").translation.y(), place(still, 150, "Head").translation.y(),
                0.001);
    // The file that has a root now keeps it, and gets no second one.
    const Motion again =
        delivered("walk.bvh", "again-" + name, {"--root-motion", "--character", scratch_ / name});
    EXPECT_EQ(again.skeleton.size(), clip.skeleton.size());
    exports.push_back(
        {scratch_ / name, read_character(scratch_ / name).character, to_clip(clip), 1, true});
    std::filesystem::remove(scratch_ / "a.events.json");
  }
  expect_blender_agrees(exports);
  EXPECT_THAT(gltf_errors({scratch_ / "a.glb"})[0], testing::IsEmpty());
}

TEST_F(GameClips, ATreadmillTakeTravelsAtTheBeltsSpeed) {
  const double speed = 0.58 / 0.56;
  for (std::size_t f = 0; f < walk_.frames.size(); ++f)
    animate::move(walk_.frames[f], {.translation = {-speed * static_cast<double>(f) / 60, 0, 0}});
  write_bvh(scratch_ / "belt.bvh", walk_);
  const auto covered = [&](const std::string& source) -> Vec3 {
    const Motion clip = delivered(source, source + ".glb", {"--root-motion"});
    return place(clip, 260, "root").translation - place(clip, 40, "root").translation;
  };
  const Vec3 on_the_floor = covered("walk.bvh");
  EXPECT_GT(on_the_floor.x(), 3);
  EXPECT_LT((covered("belt.bvh") - on_the_floor).norm(), 0.03 * on_the_floor.norm());
}

TEST_F(GameClips, FootstepsAndMarksAreEventsAndCurves) {
  delivered("walk.bvh", "walk.glb", {"--events"});
  std::vector<double> landings;
  const auto listed = nlohmann::json::parse(contents(scratch_ / "walk.events.json"));
  for (const auto& event : listed.at("events")) {
    if (event.at("name") == "left_foot" && event.at("kind") == "down")
      landings.push_back(event.at("time_s"));
  }
  // The left foot lands 0.42 s into every second step of 0.56 s, and the clip begins at 2 s.
  EXPECT_THAT(landings, testing::Pointwise(testing::DoubleNear(0.1), {0.66, 1.78, 2.9, 4.02}));

  scratch_.write("loop.toml", kLoopEdits);
  for (const std::string name : {"loop.fbx", "loop.glb"}) {
    delivered("loop.toml", name, {"--curves"});
    EXPECT_THAT(contents(scratch_ / name),
                testing::AllOf(HasSubstr("mark_hey_you"), HasSubstr("right_foot")));
  }
}

TEST_F(GameClips, TheRootFollowsStairs) {
  SKIP_WITHOUT_DATA();
  const std::string stairs = data_file("takes/pig-walk-a.c3d");
  const Motion level = delivered(stairs, "level.glb", {"--root-motion"});
  const Motion climbing = delivered(stairs, "climbs.glb", {"--root-motion", "--climb"});
  const auto descent = [](const Motion& clip, const char* joint) {
    return (place(clip, 0, joint).translation -
            place(clip, clip.frames.size() - 1, joint).translation)
        .y();
  };
  EXPECT_NEAR(descent(level, "root"), 0, 1e-4);
  EXPECT_GT(descent(climbing, "Hips"), 0.3);
  EXPECT_NEAR(descent(climbing, "Hips"), descent(level, "Hips"), 0.001);
  EXPECT_NEAR(descent(climbing, "root"), descent(climbing, "Hips"), 0.12);
}

TEST_F(GameClips, ABatchTracksAnEditsTakesAndListsWhatNoClipMakes) {
  scratch_.write("loop.toml", kLoopEdits);
  const auto batch = [&](const std::string& name, const std::vector<std::string>& options = {}) {
    std::vector<std::string> words{
        "batch",
        scratch_.write(
            "all.toml",
            "version = 1\n[[clip]]\ntake = 'loop.toml'\ncharacter = 'brute'\nevents = true\n"
            "output = 'out/{name}.glb'\nname = '" +
                name + "'\n")};
    words.insert(words.end(), options.begin(), options.end());
    const Outcome outcome = run_sinew(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  };
  batch("a");
  EXPECT_THAT(batch("a"), HasSubstr("unchanged"));
  walk_.frames.pop_back();
  write_bvh(scratch_ / "walk.bvh", walk_);
  EXPECT_THAT(batch("a"), testing::Not(HasSubstr("unchanged")));

  EXPECT_THAT(batch("b"), HasSubstr("stale: " + (scratch_ / "out/a.glb").string()));
  EXPECT_TRUE(exists(scratch_ / "out/a.glb"));
  scratch_.write("out/a.events.json", "someone's own work");
  batch("b", {"--prune"});
  EXPECT_FALSE(exists(scratch_ / "out/a.glb"));
  EXPECT_TRUE(exists(scratch_ / "out/a.events.json") && exists(scratch_ / "out/b.glb"));
}

}  // namespace

}  // namespace sinew::test
