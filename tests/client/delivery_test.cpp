#include <fmt/core.h>
#include <gmock/gmock.h>

#include "formats/text/toml_file.hpp"
#include "tests/client/clicks.hpp"
#include "tests/support/practice_delivery.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

class Animator : public Clicks {
 protected:
  void open_from_menu(const std::string& name) {
    for (const char* item : {"File", "Open…"}) screen_.click(item);
    screen_.click(name);
    ASSERT_TRUE(screen_.shows([&] {
      return session().document() != nullptr && document().name() == name && session().feed().frame;
    }));
  }

  void export_with(std::initializer_list<const char*> choices) {
    click_all({"File", "Export…"});
    click_all(choices);
    keep_picture("export");
    screen_.click("Export");
    ASSERT_TRUE(screen_.shows([&] {
      return !session().is_changing() && !client::landmark("Export path");
    })) << session().complaint();
  }

  // The middle fifth or so.
  void mark_frames_in_graph(const std::string& subject) {
    click_all({"Graph", "Find a graph"});
    screen_.type(subject);
    screen_.click(subject);
    const Vec2 middle = screen_.find("Middle of the graph");
    screen_.drag(middle - Vec2(100, 0), middle + Vec2(100, 0));
  }
};

TEST_F(Animator, FollowsTheDeliveryTutorialByMouseAlone) {
  ASSERT_EQ(run_sinew({"simulate", "shoot", "-o", scratch_ / "shoot"}).status, 0);
  open(scratch_ / "shoot/walk.c3d", 0);
  click_all({"File", "Open a character…"});
  keep_picture("open");
  click_all({"hero.fbx", "Edit this motion", "clip[0].loop", "travelling"});
  export_with(
      {"Rate", "30", "Travel", "goes on a root bone", "Start at the origin, facing forward"});
  EXPECT_THAT(saved(), HasSubstr("character = \"hero.fbx\""));

  open_from_menu("idle.c3d");
  click_all({"Edit this motion", "clip[0].loop", "in place"});
  export_with({});
  saved();

  open_from_menu("swing.c3d");
  click_all({"Add", "prop…", "bat.toml", "Save, and edit this motion", "Add", "hand pose",
             "hand[0].pose", "grip"});
  export_with({});
  saved();
  click_all({"Pause", "Middle of the ruler", "At RightForeArm", "Graph"});
  keep_picture("delivery");

  open_from_menu("handshake.c3d");
  keep_picture("pair");
  export_with({"All actors in one file"});
  expect_practice_delivery(scratch_ / "shoot");
}

TEST_F(Animator, KeysABoneWithTheGizmoAndKeepsTheTakesNumbersAndMarkers) {
  SyntheticTake take(3);
  take.markers.start.frame = 500;
  open(take.write(scratch_ / "walk.c3d"), 0);
  click_all({"Edit this motion", "View", "Front", "Middle of the ruler"});
  EXPECT_EQ(document().first_frame(), 500);
  EXPECT_EQ(document().frames(), 180);
  EXPECT_EQ(viewer_->picture().markers.size(), take.markers.names.size());

  click_all({"Graph", "Find a graph"});
  screen_.type("Head");
  screen_.click("Head");
  const Vec2 ring = screen_.find("Turn about Z");
  screen_.drag(ring, ring + Vec2(14, 14).cwiseProduct(
                                Vec2(1, ring.x() > screen_.find("At Head").x() ? 1 : -1)));
  settle();
  keep_picture("gizmo");
  const Vec2 hips = screen_.find("At Hips");
  screen_.drag(hips, hips + Vec2(0, 20));
  const toml::table file = toml::parse(saved());
  EXPECT_EQ(file["layer"][0]["joint"].value_or(std::string()), "Head");
  EXPECT_EQ(file["layer"][1]["joint"].value_or(std::string()), "Hips");
  EXPECT_TRUE(
      screen_.shows([&] { return std::abs(screen_.find("At Hips").y() - hips.y() - 20) < 5; }));
}

TEST_F(Animator, MendsAMarkerAndAJointInTheirGraphsAndGivesAMarkerAnotherBone) {
  open(SyntheticTake(3).write(scratch_ / "walk.c3d"), 1);
  mark_frames_in_graph("LKNE");
  click_all({"Smooth"});
  keep_picture("graph");
  screen_.click("Find a graph");
  for (int i = 0; i < 4; ++i) screen_.press("BackSpace");
  screen_.type("LeftForeArm");
  click_all({"LeftForeArm", "Fill", "Timeline", "Markers", "Find a marker"});
  screen_.type("lelb");
  click_all({"LELB", "Bone", "Head"});
  keep_picture("markers");
  const auto marker =
      std::ranges::find(document().markers(), "LELB") - document().markers().begin();
  EXPECT_EQ(document().marker_bones(marker), "Head");

  const toml::table file = toml::parse(saved());
  EXPECT_EQ(file["correction"][0]["do"].value_or(std::string()), "smooth");
  EXPECT_EQ(file["joint"][0]["name"].value_or(std::string()), "LeftForeArm");
  EXPECT_NEAR(file["joint"][0]["frames"][0].value_or(0), 72, 5);
  EXPECT_EQ(run_sinew({"solve", scratch_ / "walk.c3d", "-o", scratch_ / "walk.bvh"}).status, 0);
}

TEST_F(Animator, DragsAContactAndAProfileAndJumpsToAFinding) {
  SyntheticTake take(4);
  std::fill_n(&take.markers.at(150, 0), 70 * take.markers.names.size(), std::nullopt);
  open(take.write(scratch_ / "walk.c3d"), 0);
  click_all({"Check", "Frames 151 to 220"});
  EXPECT_TRUE(screen_.shows([&] { return session().frame() == 150; }));
  keep_picture("check");

  const auto first_contact = [&] {
    for (const v1::Lane& lane : document().lanes()) {
      if (!lane.spans().empty() && lane.spans(0).has_contact()) return lane.spans(0);
    }
    return v1::Span();
  };
  const v1::Span before = first_contact();
  const Vec2 end =
      screen_.find(fmt::format("End of {} from {}", before.text(), before.first_frame()));
  screen_.drag(end, end - Vec2(38, 0));
  settle();
  EXPECT_NEAR(first_contact().last_frame(), before.last_frame() - 8, 1.5);

  click_all({"Profile"});
  screen_.drag(screen_.find("stance_width"), screen_.find("stance_width") + Vec2(30, 0));
  EXPECT_THAT(saved(), HasSubstr("[[contact]]"));
  keep_picture("profile");
  EXPECT_GT(
      toml::parse(contents(document().profile_saves_to()))["profile"]["stance_width"].value_or(0.0),
      0.1);
}

}  // namespace

}  // namespace sinew::test
