#include <nlohmann/json.hpp>

#include "formats/bvh/bvh.hpp"
#include "tests/edit/films.hpp"
#include "tests/formats/file_checks.hpp"
#include "tests/support/process.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

const std::string walker = std::string("rate = 60\n") + kWalkClip + "name = 'walk'\n";
const std::string example = SINEW_SOURCE_DIR "/docs/examples/scene.toml";

Vec3 object_place(const edits::Film& film, std::size_t frame, std::size_t object) {
  return film.frames.at(frame).objects.at(object).world_from_object.translation;
}

TEST(Scenes, ActionsOverlapAndStartFromEachOther) {
  const edits::Film film = film_of(walker + R"(
[[action]]
name = "second"
start = "first.end - 0.5"
seconds = 1
[[action]]
name = "first"
start = "walk + 1"
seconds = 1
ease = "linear"
[[object]]
name = "box"
shape = "box"
position = { value = [0, 1, 0], add = { first = [4, 0, 0], second = [0, 0, 1] } }
visible = { keys = [[0, false], ["second.end", true]] })");
  EXPECT_LT((object_place(film, 105, 0) - Vec3(3, 1, 0.15625)).norm(), 1e-9);
  EXPECT_EQ(object_place(film, 200, 0), Vec3(4, 1, 1));
  EXPECT_FALSE(film.frames[149].objects[0].visible);
  EXPECT_TRUE(film.frames[150].objects[0].visible);
}

TEST(Scenes, AnObjectIsHandedOverWithoutAJump) {
  const edits::Film film = film_of(walker + R"(
[[object]]
name = "cup"
shape = "cone"
position = [0, 0.1, 0]
hand_over = [{ at = 1, to = "actor.LeftHand", settle = 1 }, { at = 3, to = "world" }]
[[light]]
name = "flame"
parent = "cup"
position = [0, 0.2, 0])");
  EXPECT_LT((object_place(film, 60, 0) - Vec3(0, 0.1, 0)).norm(), 1e-9);
  EXPECT_NEAR(
      (object_place(film, 150, 0) - joint_place(film.retargeted[0], 150, "LeftHand")).norm(), 0.1,
      1e-6);
  EXPECT_LT((object_place(film, 250, 0) - object_place(film, 180, 0)).norm(), 1e-9);
  for (std::size_t f = 1; f < film.frames.size(); ++f) {
    ASSERT_LT((object_place(film, f, 0) - object_place(film, f - 1, 0)).norm(), 0.07) << f;
    ASSERT_NEAR((object_place(film, f, 1) - object_place(film, f, 0)).norm(), 0.2, 1e-6);
  }
}

TEST(Scenes, ACrowdIsOffsetInPlaceAndTime) {
  const edits::Film film = film_of(
      walker + "[[crowd]]\ncount = 2\ncolumns = 2\nspacing = [2, 0, 0]\ndelay = [0.5, 0.5]");
  ASSERT_EQ(film.players.size(), 3);
  EXPECT_LT((film.pose(film.players[2], 130).pose.root_position -
             film.pose(film.players[0], 100).pose.root_position - Vec3(4, 0, 0))
                .norm(),
            1e-6);
}

TEST(Scenes, CamerasFollowAndCut) {
  const edits::Film film = film_of(walker +
                                   "[[camera]]\nname = 'a'\nposition = [0, 1, 5]\n[[camera]]\nname "
                                   "= 'b'\nfollow = 'actor'\n[[cut]]\nat = 2\ncamera = 'b'");
  EXPECT_EQ(film.frames[119].shot->camera, "a");
  EXPECT_LT(film.frames[119].shot->world_from_camera.rotation.angularDistance(Quat::Identity()),
            1e-6);
  EXPECT_EQ(film.frames[120].shot->camera, "b");
  const Vec3 seen = film.frames[200].shot->world_from_camera.inverse() *
                    joint_place(film.retargeted[0], 200, "Hips");
  EXPECT_LT((seen - Vec3(0, 0, -std::hypot(4, 0.5))).norm(), 0.08);
}

TEST(Scenes, BulletTimeSweepsRoundAnActionThatStaysSmooth) {
  const std::string scene = walker +
                            "[[camera]]\nposition = [0, 1, 5]\n[[bullet_time]]\nat = 2\nseconds = "
                            "5\nsweep = 90\nramp = 0.5\n";
  const edits::Film film = film_of(scene);
  EXPECT_NEAR(film.action_s(400) - film.action_s(340), 0.01, 1e-9);
  Motion slow = film.motion(film.players[0]);
  keep_frames(slow.frames, {140, 430});
  // Lines between the captured frames would give a hundredth of it.
  EXPECT_LT(sharpest_change(slow), sharpest_change(film.retargeted[0]) / 2000);
  EXPECT_LT((film.frames.back().shot->world_from_camera.translation - Vec3(5, 1, 0)).norm(), 1e-6);
  const edits::Film frozen = film_of(scene + "speed = 0");
  EXPECT_NEAR(frozen.action_s(150), 2, 1e-9);
  EXPECT_NEAR(frozen.action_s(420), 2, 1e-9);
}

TEST(Scenes, EffectsAreBakedAndKeyed) {
  const edits::Film film = film_of(walker +
                                   "[[cloth]]\ncolumns = 6\nrows = 6\n[[emitter]]\nbone = "
                                   "'LeftHand'\nduring = [2, 3]\nfade = 0");
  EXPECT_EQ(film.frames[100].cloths.at(0).size(), 36);
  EXPECT_THAT(film.frames[100].particles.at(0).points, testing::IsEmpty());
  EXPECT_NEAR(film.frames[180].particles.at(0).points.size(), 200, 10);
}

TEST(Scenes, AFaultNamesItsLine) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"sped = 2", "line 8: \"sped\" is none of"},
           {"speed = nan", "line 8: this is a number from 0.01 to 100"},
           {"loop = 'travelling'\nloop_seconds = [9, 12]", "line 3: the clip is too short"},
           {"[[clip]]\ntake = 'absent.c3d'", "line 9: "},
           {"[[layer]]\njoint = 'Tail'", "line 9: `joint` is one of Hips"},
           {"[[layer]]\njoint = 'Head'\nrotation.keys = [\n[1, [0, 0, 0]],\n[2, 5]]",
            "line 12: this is a list of 3"},
           {"[[layer]]\njoint = 'Head'\nrotation.keys = [[1, [0, 0, 0]], [0, [0, 0, 0]]]",
            "line 10: key 2 is not later"},
           {"[[action]]\nname = 'a'\nstart = 'b.end'\n[[action]]\nname = 'b'\nstart = 'a'",
            "line 10: \"b.end\" is no time"},
           {"[[object]]\nname = 'a'\nshape = 'box'\nparent = 'a'", "line 11: \"a\" is not"},
           {"[[cut]]\nat = 1\ncamera = 'x'", "line 10: no [[camera]]"},
           {"[[crowd]]\ncount = 1e9", "line 9: this is a number from 1 to 500"},
           {"[[bullet_time]]\nat = 99", "line 9: with its ramps"}}) {
    EXPECT_THAT(refusal([&, own = text](const auto& /*path*/) { film_of(walker + own); }, {}),
                HasSubstr("scene.toml: " + cause));
  }
}

TEST(Scenes, TheExampleIsBuiltAsOneGlb) {
  const Scratch scratch;
  const Outcome outcome =
      run_sinew({"edit", example, "-o", scratch / "scene.glb", "--report", scratch / "r.json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.err, "");
  const std::string glb = contents(scratch / "scene.glb");
  const auto json =
      nlohmann::json::parse(glb.substr(20, *reinterpret_cast<const std::uint32_t*>(&glb[12])));
  EXPECT_EQ(json["cameras"].size(), 3);
  EXPECT_THAT(
      json["animations"].dump(),
      testing::AllOf(HasSubstr("\"weights\""), HasSubstr("/yfov"), HasSubstr("/intensity")));
  EXPECT_THAT(json["nodes"].dump(), testing::AllOf(HasSubstr("fan-5:Hips"), HasSubstr("lantern")));

  ASSERT_EQ(run_sinew({"edit", example, "-o", scratch / "{actor}.bvh"}).status, 0);
  EXPECT_EQ(read_bvh(scratch / "hero.bvh").frames.size(),
            nlohmann::json::parse(contents(scratch / "r.json"))["frames"]);
}

TEST(Scenes, TheExamplePlaysThroughAServer) {
  const Process server({program("sinew"), "serve", "--play", example, "--listen", "127.0.0.1:0"});
  const std::string updates = run_sinew({"watch", server.first_line(), "--frames", "1"}).out;
  const auto frame = nlohmann::json::parse(updates.substr(updates.rfind("{\"frame\"")))["frame"];
  EXPECT_EQ(frame["actors"].size(), 7);
  EXPECT_TRUE(frame["actors"][0]["expressions"].contains("inhale"));
  EXPECT_GT(frame["scenery"]["shot"]["field_of_view"], 0.5);
}

}  // namespace
}  // namespace sinew::test
