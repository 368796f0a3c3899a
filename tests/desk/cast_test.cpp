#include "formats/actor_file.hpp"
#include "formats/prop_file.hpp"
#include "pipeline/live/live_labeller.hpp"
#include "tests/desk/studio.hpp"

namespace sinew::test {
namespace {

class DeskCast : public DeskTest {
 protected:
  // Waits until the scene has just this actor, who is tracked.
  v1::Actor await_alone(const std::string& name) const {
    Spectator viewer(link);
    viewer.until([&](const v1::Update& update) {
      return update.frame().actors_size() == 1 && update.frame().actors(0).tracked() &&
             viewer.scene.actors(0).name() == name;
    });
    return viewer.scene.actors(0);
  }

  v1::Answer make_prop(const std::string& name, const std::vector<Vec3>& picked) const {
    nlohmann::json points = nlohmann::json::array();
    for (const Vec3& at : picked)
      points.push_back({{"x", at.x() + 0.005}, {"y", at.y()}, {"z", at.z()}});
    return ask(nlohmann::json{{"make_prop", {{"name", name}, {"points", points}}}}.dump());
  }
};

TEST_F(DeskCast, WhoeverWalksInIsSavedRemovedAndLoaded) {
  serve_points();
  const v1::Actor stranger = await_alone("actor1");
  // Walking bends a knee through part of its range.
  const v1::Desk shown = desk_when([](const v1::Desk& now) {
    return std::ranges::any_of(now.cast().ranges(), [](const v1::ShownRange& range) {
      return range.joint() == "LeftLeg" && range.share() > 0.2;
    });
  });
  EXPECT_LT(std::ranges::min(shown.cast().ranges(), {}, &v1::ShownRange::share).share(), 0.2);
  order(link, R"({"set_character": {"actor": "actor1", "character": "sprinter"}})");
  EXPECT_THAT(ask(R"({"save_actor": {"actor": "actor1", "name": "../x"}})").error(),
              HasSubstr("cannot be a name"));
  EXPECT_THAT(ask(R"({"save_actor": {"actor": "bob", "name": "x"}})").error(),
              HasSubstr("no actor named"));
  EXPECT_TRUE(
      eventually([&] { return await_alone("actor1").character_file().ends_with("sprinter"); }));
  carry_out(R"({"save_actor": {"actor": "actor1", "name": "Zoë %s"}})");
  EXPECT_TRUE(
      eventually([&] { return await_alone("Zoë %s").character_file().ends_with("sprinter"); }));
  EXPECT_EQ(read_actor(options.takes.folder / "actors/Zoë %s.toml").markers.size(),
            stranger.marker_names_size());
  Spectator(link).await_notice("actor_rough", false);
  EXPECT_THAT(desk().cast().actor_files(), testing::ElementsAre("Zoë %s"));
  EXPECT_THAT(ask(R"({"load_actor": {"name": "Zoë %s"}})").error(),
              HasSubstr("in the cast already"));

  carry_out(R"({"remove_actor": {"name": "Zoë %s"}})");
  await_alone("actor1");
  EXPECT_THAT(ask(R"({"load_actor": {"name": "nobody"}})").error(), HasSubstr("nobody.toml"));
  carry_out(R"({"load_actor": {"name": "Zoë %s"}})");
  carry_out(R"({"track_strangers": {"on": false}})");
  await_alone("Zoë %s");
  EXPECT_FALSE(desk().cast().tracks_strangers());
  order(link, R"({"start_take": {}})");
  EXPECT_THAT(ask(R"({"remove_actor": {"name": "Zoë %s"}})").error(), HasSubstr("being recorded"));
}

TEST_F(DeskCast, APropIsMadeOfPickedPointsAndTracked) {
  serve_points();
  const auto await_box = [&] {
    return Spectator(link)
        .until([](const v1::Update& update) {
          return update.frame().props_size() == 1 && update.frame().props(0).tracked();
        })
        .frame()
        .props(0);
  };
  EXPECT_THAT(make_prop("box", {box[0], box[1]}).error(), HasSubstr("3 to 32"));
  EXPECT_THAT(make_prop("box", {box[0], box[1], box[1]}).error(), HasSubstr("1 of the 3 points"));
  EXPECT_EQ(make_prop("box", box).error(), "");
  EXPECT_NEAR(await_box().position().x(), (3 + 3.31 + 3 + 3.1) / 4, 1e-4);
  const Prop saved = read_prop(options.takes.folder / "props/box.toml");
  EXPECT_NEAR((saved.offsets.at(0) - saved.offsets.at(1)).norm(), 0.31, 1e-4);

  carry_out(R"({"remove_prop": {"name": "box"}})");
  EXPECT_EQ(desk().cast().props_size(), 0);
  carry_out(R"({"load_prop": {"name": "box"}})");
  EXPECT_EQ(await_box().markers_size(), 4);
  EXPECT_THAT(ask(R"({"start_masks": {}})").error(), HasSubstr("no cameras"));
}

TEST(LiveStrangers, AreFoundBesideASavedActor) {
  const SyntheticTake take(3, 60);
  Actor absent = take.actor;
  absent.name = "actor1";
  for (WornMarker& marker : absent.markers) marker.offset *= 3;
  for (const bool strangers : {false, true}) {
    LiveLabeller labeller({absent}, 60, false, strangers);
    std::size_t named = 0;
    for (std::int64_t frame = 0; std::cmp_less(frame, take.markers.frame_count); ++frame) {
      named = count_seen(labeller.process({{frame}, seen_points(take.markers.frame(frame))})
                             .actors.back()
                             .markers);
    }
    ASSERT_EQ(labeller.actors().size(), strangers ? 2 : 1);
    EXPECT_EQ(named > 30, strangers);
    EXPECT_EQ(labeller.actors().back().name, strangers ? "actor1+" : "actor1");
  }
}

}  // namespace
}  // namespace sinew::test
