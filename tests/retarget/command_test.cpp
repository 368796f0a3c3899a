#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/math/statistics.hpp"
#include "core/retarget/rotations.hpp"
#include "formats/bvh/bvh.hpp"
#include "formats/character/character_file.hpp"
#include "pipeline/load_character.hpp"
#include "tests/retarget/posing.hpp"
#include "tests/retarget/rigs.hpp"
#include "tests/support/process.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

class RetargetCommand : public testing::Test {
 protected:
  RetargetCommand() {
    walk.frames.resize(360);
    write_bvh(scratch / "walk.bvh", walk);
  }

  Outcome run(const std::filesystem::path& motion, const std::string& character,
              const std::string& output, std::vector<std::string> more = {}) {
    more.insert(more.begin(), {"retarget", scratch.path() / motion, "--character", character, "-o",
                               scratch / output, "--report", scratch / "report.json"});
    return run_sinew(more);
  }

  nlohmann::json report() const { return nlohmann::json::parse(contents(scratch / "report.json")); }

  Scratch scratch;
  Motion walk = routine();
};

Vec3 named_joint(const Motion& motion, std::size_t frame, const std::string& name) {
  return placed(motion, frame, motion.skeleton.index_of(name)).translation;
}

TEST_F(RetargetCommand, WritesTheSameMotionAsGlbAndAsBvh) {
  ASSERT_EQ(run("walk.bvh", "brute", "out.bvh").status, 0);
  const Outcome outcome = run("walk.bvh", "brute", "out.glb", {"--tolerance", "0.5"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(report()["bones"]["LeftFoot"], "LeftFoot");
  EXPECT_LT(report()["slide_mm_s"], 1);
  EXPECT_LT(report()["keys"].get<double>(), report()["keys_before"].get<double>() / 4);
  const Motion bvh = read_bvh(scratch / "out.bvh");
  ASSERT_EQ(bvh.frames.size(), walk.frames.size());
  const Motion glb = load_motion(scratch / "out.glb").motion;
  EXPECT_LT(
      (named_joint(glb, glb.frames.size() - 1, "LeftHand") - named_joint(bvh, 359, "LeftHand"))
          .norm(),
      0.0006);
}

TEST_F(RetargetCommand, FewerKeysLeavePlantedFeetStillAndTheReportHasTheirSpeed) {
  ASSERT_EQ(run("walk.bvh", "brute", "all.glb").status, 0);
  const Motion all = load_motion(scratch / "all.glb").motion;
  for (const char* name : {"few.glb", "few.fbx"}) {
    ASSERT_EQ(run("walk.bvh", "brute", name, {"--tolerance", "2"}).status, 0);
    const Motion few = load_motion(scratch / name).motion;
    Spread slide_mm_s;
    for (std::size_t f = 1; f < all.frames.size(); ++f) {
      const auto speed = [&](const Motion& motion) {
        return 1000 * all.rate *
               (named_joint(motion, f, "LeftFoot") - named_joint(motion, f - 1, "LeftFoot")).norm();
      };
      if (speed(all) < 0.1) slide_mm_s.add(speed(few));
    }
    ASSERT_GT(slide_mm_s.count(), 50);
    EXPECT_LT(slide_mm_s.mean(), 1) << name;
    EXPECT_NEAR(report()["slide_mm_s"], slide_mm_s.mean(), slide_mm_s.mean() / 2 + 0.03) << name;
  }
}

TEST_F(RetargetCommand, ARigOntoItselfIsUnchanged) {
  ASSERT_EQ(run("walk.bvh", "sprinter", "once.glb").status, 0);
  ASSERT_EQ(run("once.glb", scratch / "once.glb", "twice.glb", {"--clip-name", "again"}).status, 0);
  const SourceMotion twice = load_motion(scratch / "twice.glb");
  EXPECT_EQ(twice.clip, "again");
  const Motion once = load_motion(scratch / "twice.glb", "walk").motion;
  EXPECT_LT(
      (named_joint(twice.motion, 200, "RightHand") - named_joint(once, 200, "RightHand")).norm(),
      1e-5);

  ASSERT_EQ(run("walk.bvh", scratch / "walk.bvh", "same.bvh").status, 0);
  EXPECT_LT((named_joint(read_bvh(scratch / "same.bvh"), 200, "RightHand") -
             named_joint(walk, 200, "RightHand"))
                .norm(),
            1e-5);
}

TEST_F(RetargetCommand, SolvesAMarkerTakeAndResamplesItInPlace) {
  SyntheticTake(3).write(scratch / "take.c3d");
  const Outcome outcome =
      run("take.c3d", "mannequin", "{actor}.bvh", {"--fps", "29.97", "--in-place"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Motion motion = read_bvh(report()["actors"][0]["output"].get<std::string>());
  EXPECT_NEAR(motion.rate, 30000.0 / 1001, 1e-6);
  EXPECT_EQ(motion.frames.size(), 90U);
  EXPECT_LT(level_part(motion.frames.back().pose.root_position).norm(), 0.1);
}

TEST_F(RetargetCommand, MotionsThatWereShotTogetherGoIntoOneFile) {
  write_bvh(scratch / "ann.bvh", holding_pose(hands_ahead));
  write_bvh(scratch / "bob.bvh", holding_pose(as_partner));
  const Outcome outcome = run("ann.bvh", "brute", "pair.glb", {scratch / "bob.bvh", "--together"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const CharacterFile pair = survey_character(scratch / "pair.glb").file;
  EXPECT_EQ(pair.clips.size(), 1);
  for (const char* name : {"ann:LeftHand", "bob:LeftHand"})
    EXPECT_EQ(std::ranges::count(pair.model.nodes, name, &Model::Node::name), 1) << name;
}

TEST_F(RetargetCommand, FollowsHipsThatMoveUnderAStillRoot) {
  std::string text = contents(scratch / "walk.bvh");
  text.replace(text.find("ROOT"), 4, "ROOT Reference\n{\nOFFSET 0 0 0\nCHANNELS 0\nJOINT");
  text.insert(text.find("MOTION"), "}\n");
  scratch.write("under.bvh", text);
  ASSERT_EQ(run("under.bvh", "brute", "under-out.bvh").status, 0);
  ASSERT_EQ(run("walk.bvh", "brute", "out.bvh").status, 0);
  EXPECT_LT((named_joint(read_bvh(scratch / "under-out.bvh"), 300, "Head") -
             named_joint(read_bvh(scratch / "out.bvh"), 300, "Head"))
                .norm(),
            1e-4);
}

TEST_F(RetargetCommand, SaysWhatIsWrongAndWritesNothing) {
  const auto refusal = [&](const std::string& character, const std::vector<std::string>& more) {
    const Outcome outcome = run("walk.bvh", character, "out.glb", more);
    EXPECT_FALSE(exists(scratch / "out.glb"));
    return std::to_string(outcome.status) + outcome.err;
  };
  EXPECT_THAT(refusal("hero", {}), testing::MatchesRegex("1.*hero: .*mannequin.*"));
  EXPECT_THAT(refusal("Ann=brute", {}), testing::MatchesRegex("1.*no actor named Ann.*"));
  EXPECT_THAT(refusal("brute", {"--fps", "nan"}), testing::MatchesRegex("2.*--fps.*"));
  EXPECT_THAT(refusal("brute", {"--in-place", "--root-motion"}), testing::StartsWith("2"));
  EXPECT_THAT(refusal("brute", {"--clip", "run"}), HasSubstr("glTF or FBX"));
}

TEST_F(RetargetCommand, PutsRealMotionsOnRealCharacters) {
  SKIP_WITHOUT_DATA();
  for (const auto& [motion, character] : {std::pair{"accad-walk.bvh", "arnaud.fbx"},
                                          {"cmu-06_01-walk.bvh", "cesium-man-unnamed.gltf"},
                                          {"fair-zombie-z-up.bvh", "godette-vrm0-springs.vrm"},
                                          {"rokoko-dance.bvh", "ue-male.glb"}}) {
    const Outcome outcome =
        run(data_file("bvh") / motion, data_file("characters") / character, "out.bvh");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_LT(report()["slide_mm_s"], 3) << motion;
    EXPECT_LT(std::abs(report()["floor_mm"].get<double>()), 70) << motion;
  }
}

}  // namespace
}  // namespace sinew::test
