#include "formats/effects_file.hpp"

#include <gmock/gmock.h>

#include "formats/character/character_file.hpp"
#include "formats/file.hpp"
#include "tests/support/process.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

TEST(EffectsFile, GivesEachTableItsEffect) {
  const Scratch scratch;
  const Effects effects = read_effects_file(scratch.write("show.toml", R"(version = 1
[[cloth]]
[[cloth]]
actor = "Ann"
pins = [{bone = "LeftHand"}, {bone = "RightHand", offset_m = [0, 0.1, 0]}]
rows = 8
[[spring]]
actor = "Bob"
bones = ["Tail"]
gravity_power = 2
[[emitter]]
footfall = true
restitution = 0.9
[wind]
velocity_m_s = [1, 0, 2]
)"));
  ASSERT_EQ(effects.cloths.size(), 2);
  EXPECT_EQ(effects.cloths[0].name, "cloth1");
  EXPECT_EQ(effects.cloths[1].rows, 8);
  EXPECT_EQ(effects.cloths[1].pins.at(1).offset, Vec3(0, 0.1, 0));
  EXPECT_THAT(effects.cloths[1].file, testing::EndsWith("show.toml"));
  EXPECT_EQ(effects.cloths[1].line, 3U);
  EXPECT_EQ(effects.springs.at(0).feel.gravity, Vec3(0, -2, 0));
  EXPECT_EQ(effects.emitters.at(0).restitution, 0.9);
  EXPECT_EQ(effects.wind.velocity, Vec3(1, 0, 2));
  EXPECT_EQ(effects.of("Bob").cloths.size(), 1);
  EXPECT_EQ(effects.of("Ann").springs.size(), 0);
}

TEST(EffectsFile, NamesTheLineAndTheCauseOfWhatItRefuses) {
  const Scratch scratch;
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"[[cloth]]\ncolor = [1, 0, 0]", "line 3: [[cloth]] has no key"},
           {"[[cloth]]\nrows = 2.5", "line 3: rows is a whole number from 2 to 64"},
           {"[[cloth]]\nflare = nan", "line 3: flare is a number"},
           {"[[cloth]]\npins = [{bone = 'Hips'}]", "line 3: pins is a list of 2"},
           {"[cloth]", "line 2: each starts with [[cloth]]"},
           {"[[spring]]\nbones = []", "line 2: a spring needs bones"},
           {"[[emitter]]\nbone = 'Head'\nfootfall = true", "line 2: an emitter needs one of"},
           {"[[emitter]]\nbone = 'Head'\nper_second = 9e4", "limit of 50000"},
           {"[wind]\nvelocity_m_s = [1, 2]", "line 3: velocity_m_s is three numbers"},
           {"[[cape]]", "line 2: an effects file has no key"}}) {
    const auto path = scratch.write("bad.toml", "version = 1\n" + text);
    EXPECT_THAT([&] { read_effects_file(path); },
                testing::ThrowsMessage<FileError>(HasSubstr(cause)));
  }
}

double widest_rotation(const Motion& motion, const std::string& bone) {
  double widest = 0;
  for (const PoseFrame& frame : motion.frames) {
    widest = std::max(widest, frame.pose.rotations[motion.skeleton.index_of(bone)].angularDistance(
                                  Quat::Identity()));
  }
  return degrees(widest);
}

TEST(BakedPhysics, SwingsNamedChainsAndRefusesOneThatIsNotThere) {
  const Scratch scratch;
  const std::string take = SyntheticTake(2).write(scratch / "take.trc");
  const auto bake = [&](const std::string& bone) {
    const auto effects = scratch.write(
        "e.toml",
        "version = 1\n[[spring]]\nstiffness = 0\ngravity_power = -5\nbones = ['" + bone + "']");
    return run_sinew({"retarget", take, "--character", "mannequin", "--effects", effects, "-o",
                      scratch / "out.glb"});
  };
  ASSERT_EQ(bake("LeftForeArm").status, 0);
  const Motion motion = read_animated_character(scratch / "out.glb").motion;
  const auto height = [&](const char* bone) {
    return world_from_joint(motion.skeleton, motion.frames[0].pose, motion.skeleton.index_of(bone))
        .translation.y();
  };
  EXPECT_GT(height("LeftHand"), height("LeftForeArm") + 0.1);
  EXPECT_LT(height("RightHand"), height("RightForeArm"));

  const Outcome refused = bake("Tail");
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("e.toml: line 2: "));
  EXPECT_THAT(refused.err, HasSubstr("has no bone named Tail"));
  const Outcome live = run_sinew(
      {"serve", "--play", take, "--listen", "127.0.0.1:0", "--effects", scratch / "e.toml"});
  EXPECT_EQ(live.status, 1);
  EXPECT_THAT(live.err, HasSubstr("has no bone named Tail"));
}

TEST(BakedPhysics, SwingsTheEightChainsOfARealVrmOnlyWhenAsked) {
  SKIP_WITHOUT_DATA();
  const Scratch scratch;
  const auto vrm = data_file("characters/godette-vrm0-springs.vrm");
  EXPECT_EQ(read_character(vrm).character.springs->bones.size(), 16);
  std::vector<std::string> call{"retarget",    data_file("takes/cmu-85_02-jump-twist.c3d"),
                                "--character", vrm,
                                "-o",          scratch / "out.glb"};
  ASSERT_EQ(run_sinew(call).status, 0);
  EXPECT_LT(widest_rotation(read_animated_character(scratch / "out.glb").motion, "Ribbon"), 0.01);
  call.emplace_back("--physics");
  ASSERT_EQ(run_sinew(call).status, 0);
  const Motion motion = read_animated_character(scratch / "out.glb").motion;
  for (const char* bone : {"Ribbon", "HairBall_L", "HairBall_R", "HairBall_Center", "FrontHair_L",
                           "FrontHair_R", "FrontHair_Center_L", "FrontHair_Center_R"}) {
    EXPECT_GT(widest_rotation(motion, bone), 10) << bone;
  }
}

}  // namespace
}  // namespace sinew::test
