#include <gmock/gmock.h>

#include <ranges>

#include "formats/text/toml_file.hpp"
#include "pipeline/load_character.hpp"
#include "tests/client/clicks.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

constexpr const char* kEdits = R"(version = 1
rate = 30
[[actor]]
position = [0, 0, 0]
heading = 0
[[clip]]
take = "performer"
from = 12
to = 15
[[action]]
name = "nod"
start = 0.5  # after the wave begins
seconds = 1
[[layer]]
joint = "Head"
rotation.keys = [[0, [0, -10, 5]], [1, [20, -10, 5]], [2, [0, -10, 5]]]
)";

TEST_F(Clicks, TheTimelineStepsScrubsAndPlays) {
  open(scratch_.write("a.toml", kEdits), 1);
  screen_.click("▷");
  EXPECT_TRUE(screen_.shows([&] { return session().frame() == 31; }));
  screen_.click("Middle of the ruler");
  EXPECT_TRUE(screen_.shows([&] { return session().frame() == 45; }));
  screen_.click("Speed");
  screen_.click("2×");
  screen_.click("Play");
  EXPECT_TRUE(screen_.shows(
      [&] { return session().frame() > 60 && session().feed().playback->speed() == 2; }));
  screen_.click("Show Characters");
  EXPECT_TRUE(viewer_->picture().figures.empty());
}

TEST_F(Clicks, AKeyAndItsTangentAreDraggedUndoneAndSaved) {
  open(scratch_.write("a.toml", kEdits), 1);
  screen_.click("Curves");
  const Vec2 key = screen_.find("Key 1 0 0");
  const double pixels_per_degree = (screen_.find("Key 0 0 0") - key).y() / 20;
  screen_.drag(key, key + Vec2(0, 10 * pixels_per_degree));
  settle();
  EXPECT_NEAR(document().curves(0).keys(1).value(0), 10, 0.5);
  EXPECT_EQ(document().curves(0).keys(1).time_s(), 1);
  screen_.click("Undo");
  settle();
  EXPECT_NEAR(document().curves(0).keys(1).value(0), 20, 1e-6);
  EXPECT_FALSE(document().unsaved() || document().can_undo());

  screen_.drag(screen_.find("Key 1 0 1"), screen_.find("Key 1 0 1") + Vec2(0, 20));
  settle();
  EXPECT_LT(document().curves(0).keys(1).slope_in(0), -3);
  for (const char* name : {"Continuity", "c2", "Curve", "natural", "Wrap", "loop"})
    screen_.click(name);
  EXPECT_THAT(
      saved(),
      testing::AllOf(HasSubstr("continuity = \"c2\""), HasSubstr("rotation.curve = \"natural\""),
                     HasSubstr("rotation.wrap = \"loop\""), HasSubstr("# after the wave begins")));
  EXPECT_EQ(run_sinew({"edit", scratch_ / "a.toml", "-o", scratch_ / "a.bvh"}).status, 0);
}

TEST_F(Clicks, OnsetsClipsAndSlidersAreDragged) {
  open(scratch_.write("a.toml", kEdits), 1);
  const double pixels_per_s = 2 * (screen_.find("action[0].end") - screen_.find("action[0]")).x();
  screen_.drag(screen_.find("action[0]"), screen_.find("action[0]") + Vec2(pixels_per_s, 0));
  settle();
  screen_.drag(screen_.find("clip[0].end"),
               screen_.find("clip[0].end") - Vec2(pixels_per_s / 2, 0));
  settle();
  screen_.drag(screen_.find("actor[0].heading"), screen_.find("actor[0].heading") + Vec2(60, 0));
  const toml::table file = toml::parse(saved());
  EXPECT_NEAR(file["action"][0]["start"].value_or(0.0), 1.5, 0.08);
  EXPECT_NEAR(file["clip"][0]["to"].value_or(0.0), 14.5, 0.08);
  EXPECT_GT(file["actor"][0]["heading"].value_or(0.0), 0.1);
}

TEST_F(Clicks, AHandFollowsTheMouse) {
  open(scratch_.write("a.toml", kEdits), 1);
  const Vec2 goal = screen_.find("At LeftHand") + Vec2(10, -40);
  screen_.drag(screen_.find("At LeftHand"), goal);
  EXPECT_THAT(saved(), HasSubstr("joint = \"LeftHand\""));
  EXPECT_TRUE(screen_.shows([&] { return (screen_.find("At LeftHand") - goal).norm() < 8; }));
}

TEST_F(Clicks, MarkersAreSwappedAndAGapIsFilled) {
  SyntheticTake take(4);
  const auto column = [&](const char* name) {
    return std::ranges::find(take.markers.names, name) - take.markers.names.begin();
  };
  for (std::size_t f = 150; f < 165; ++f) take.markers.at(f, column("LKNE")).reset();
  open(take.write(scratch_ / "walk.c3d"), 1);
  const Vec3 head = place_of(viewer_->picture().markers, "LFHD");
  screen_.click("At LFHD");
  screen_.click("Rename");
  screen_.click(take.markers.names[1] == "LFHD" ? take.markers.names[0] : take.markers.names[1]);
  settle();
  EXPECT_TRUE(screen_.shows(
      [&] { return (place_of(viewer_->picture().markers, "LFHD") - head).norm() > 0.03; }));
  screen_.click("Undo");
  settle();
  screen_.click("At LKNE");
  screen_.click("Method");
  screen_.click("rigid");
  EXPECT_THAT(
      saved(),
      HasSubstr("do = \"fill\"\nmarker = \"LKNE\"\nmethod = \"rigid\"\nframes = [151, 165]"));
  ASSERT_EQ(run_sinew({"clean", scratch_ / "walk.c3d", "-o", scratch_ / "out.c3d", "--report",
                       scratch_ / "r.json"})
                .status,
            0);
  EXPECT_THAT(contents(scratch_ / "r.json"), HasSubstr("\"by_hand\": true"));
}

TEST_F(Clicks, AJumpLeadsToTheDoubtAndADroppedFileWaitsForUnsavedWork) {
  SyntheticTake take(4);
  std::fill_n(&take.markers.at(120, 0), 70 * take.markers.names.size(), std::nullopt);
  open(take.write(scratch_ / "walk.c3d"), 0);
  screen_.click("Next to check");
  EXPECT_TRUE(screen_.shows([&] { return session().frame() == 120; }));
  screen_.click("Edit this motion");
  ASSERT_TRUE(screen_.shows([&] { return document().kind() == "edits"; }));
  screen_.click("Add");
  screen_.click("box");
  settle();
  viewer_->open(scratch_.write("other.toml", kEdits));
  screen_.click("Save them");
  EXPECT_TRUE(screen_.shows([&] { return document().name() == "other.toml"; }));
  EXPECT_THAT(contents(scratch_ / "walk.edits.toml"), HasSubstr("shape = \"box\""));
}

TEST_F(Clicks, ATakeIsRecordedReviewedAndNoted) {
  const Process server({program("sinew"), "serve", "--play",
                        SyntheticTake(2).write(scratch_ / "walk.c3d"), "--takes",
                        scratch_ / "takes", "--listen", "127.0.0.1:0"});
  show(std::make_unique<client::Session>(parse_watch_url(server.first_line())));
  ASSERT_EQ(run_sinew({"control", "--server", server.first_line(), "start", "fight"}).status, 0);
  const std::size_t started = session().frame();
  ASSERT_TRUE(screen_.shows([&] { return session().frame() > started + 90; }));
  ASSERT_EQ(run_sinew({"control", "--server", server.first_line(), "stop"}).status, 0);
  for (const char* name : {"Takes", "fight", "Pause", "Circled", "Note"}) screen_.click(name);
  screen_.type("%s good");
  screen_.press("Return");
  EXPECT_TRUE(screen_.shows(
      [&] { return session().take().circled() && session().take().remarks_size() == 1; }));
  screen_.click("Show to everyone");
  EXPECT_TRUE(screen_.shows([&] {
    return session().is_in_review() && session().feed().playback &&
           session().feed().playback->take() == "fight";
  }));
  server.signal(SIGKILL);
  screen_.find("Lost");
}

// What goes when the character is hidden covers the server's joints, and ends where its skin does.
TEST_F(Clicks, EveryCharacterIsDrawnWhereTheServerPutIt) {
  SKIP_WITHOUT_DATA();
  const std::string edits = scratch_.write("a.toml", kEdits);
  for (const auto& entry : std::filesystem::directory_iterator(data_file("characters"))) {
    if (entry.path().stem() == "fox-quadruped") continue;
    SCOPED_TRACE(entry.path());
    open(edits, 1.5, entry.path());
    client::Director& director = viewer_->director();
    director.toggles.contacts = director.toggles.follow = false;
    director.orbit.distance_m = 9;
    screen_.draw();
    const auto with = canvas_->pixels();
    const client::Eye eye = viewer_->picture().eye;
    director.toggles.character = false;
    screen_.draw();
    const auto without = canvas_->pixels();
    const auto is_drawn = [&](const Vec2& pixel) {
      const std::size_t at = 3 * ((719 - std::lround(pixel.y())) * 1280 + std::lround(pixel.x()));
      return !std::equal(&with[at], &with[at + 3], &without[at]);
    };
    const Character character = load_character(entry.path()).character;
    const auto joints =
        forward_kinematics(character.skeleton, *session().feed().frame->actors[0].character_pose);
    for (const char* bone : {"Hips", "Head", "LeftForeArm", "RightForeArm", "LeftHand", "RightHand",
                             "LeftLeg", "RightFoot"}) {
      const Vec2 pixel = *eye.pixel_of(joints[character.bones.at(bone)].position);
      EXPECT_TRUE(is_drawn(pixel) || is_drawn(pixel + Vec2(2, 2)) || is_drawn(pixel - Vec2(2, 2)))
          << bone;
    }
    double top = 720;
    for (const Skin::Vertex& vertex : character.skin.vertices) {
      Vec3 place = Vec3::Zero();
      for (std::size_t i = 0; i < 4; ++i)
        place += vertex.weights[i] *
                 (joints[vertex.joints[i]] *
                  (vertex.position - character.skeleton.rest_position(vertex.joints[i])));
      top = std::min(top, eye.pixel_of(place)->y());
    }
    const auto row_is_drawn = [&](double y) {
      return std::ranges::any_of(std::views::iota(200, 930),
                                 [&](int x) { return is_drawn({x, y}); });
    };
    EXPECT_TRUE(row_is_drawn(top + 3));
    EXPECT_FALSE(row_is_drawn(top - 3));
  }
}

}  // namespace
}  // namespace sinew::test
