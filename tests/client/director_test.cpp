#include "client/desktop/director.hpp"

#include <gmock/gmock.h>

#include "client/desktop/between.hpp"
#include "core/math/rotation.hpp"
#include "formats/template_file.hpp"
#include "sim/characters.hpp"
#include "tests/support/open_server.hpp"

namespace sinew::client {
namespace {

const Vec2 kWindow(1280, 720);

std::optional<Vec2> pixel_of(const Orbit& orbit, const Vec3& point) {
  return orbit.eye_in({}).pixel_of(point);
}

Picture direct(Director& director, const FeedState& feed, double elapsed_s) {
  Looks looks;
  return director.direct(feed, {}, looks, elapsed_s);
}

StreamScene one_actor(const std::string& name = "") {
  return {name,
          100,
          0,
          {},
          {{1,
            "Anna",
            {"A", "B"},
            human_skeleton(),
            std::make_shared<Character>(stick_figure(human_skeleton()))}}};
}

// The character's travel is 0.9 of the actor's.
FeedState standing_at(const Vec3& place, int jumps, double heading = 0) {
  Pose pose = rest_pose(human_skeleton());
  pose.rotations[0] = about(Vec3::UnitY(), heading);
  pose.root_position += place;
  const Pose character{0.9 * pose.root_position, pose.rotations};
  const StreamFrame frame{.actors = {{1, true, {place, std::nullopt}, pose, character}}};
  return {.scene = std::make_shared<StreamScene>(one_actor()),
          .frame = std::make_shared<StreamFrame>(frame),
          .jumps = jumps};
}

Vec3 hips_in(const Picture& picture) {
  return Eigen::Vector3f(picture.bodies.at(0).origin.data()).cast<double>();
}

TEST(Orbit, APanKeepsTheTargetUnderThePointer) {
  Orbit orbit;
  orbit.rotate({0.3, 0.1});
  orbit.zoom(3);
  const Vec3 grabbed = orbit.target;
  EXPECT_TRUE(pixel_of(orbit, grabbed)->isApprox(kWindow / 2));
  orbit.pan(Vec2(100, 50) / kWindow.y());
  EXPECT_TRUE(pixel_of(orbit, grabbed)->isApprox(kWindow / 2 + Vec2(100, 50)));
  EXPECT_FALSE(pixel_of(orbit, 2 * orbit.eye() - orbit.target));
}

TEST(Director, StartsInFrontWithTheCharacterBesideTheActorWhereverTheyStand) {
  Director director;
  const FeedState feed = standing_at({30, 0, -20}, 1, kPi);
  const Picture picture = direct(director, feed, 0);
  const Vec3 hips = feed.frame->actors[0].pose->root_position;
  EXPECT_LT(director.orbit.eye().z(), hips.z() - 2);
  EXPECT_NEAR(pixel_of(director.orbit, hips)->x(), 490, 60);
  EXPECT_NEAR(pixel_of(director.orbit, hips_in(picture))->x(), 790, 60);
}

TEST(Director, AddsNoTravelOfItsOwnToTheCharacter) {
  Director director;
  const Vec3 start = hips_in(direct(director, standing_at({1, 0, 0}, 1), 0));
  const Vec3 end = hips_in(direct(director, standing_at({1, 0, 2}, 1), 0.1));
  EXPECT_LT((end - start - Vec3(0, 0, 1.8)).norm(), 1e-5);
}

TEST(Director, LeavesOutWhatIsSwitchedOffOrNotSeen) {
  Director director;
  director.toggles = {.character = false, .skeleton = false, .follow = false};
  const Picture picture = direct(director, standing_at({5, 0, 0}, 1), 1);
  EXPECT_EQ(picture.bodies.size() + picture.bones.size(), 0);
  EXPECT_EQ(picture.details.size(), 1);
  EXPECT_EQ(director.orbit.target, Orbit().target);
}

TEST(Director, ColoursAMarkerByItsStateAndDrawsItsTrail) {
  Director director;
  director.toggles = {.character = false, .skeleton = false, .trails = true};
  FeedState feed = standing_at({1, 0, 0}, 1);
  feed.recent = {{standing_at({0, 0, 0}, 1).frame}, {feed.frame}};
  feed.notices = {{"marker_fallen", "Anna:A", ""}};
  director.marks = marker_marks(feed, nullptr);
  const Picture picture = direct(director, feed, 0);
  ASSERT_EQ(picture.details.size(), 2);
  EXPECT_FLOAT_EQ(picture.details[0].colour[1], kDoubtedColour.y());
  EXPECT_EQ(picture.details[1].to[0] - picture.details[1].from[0], 1);
}

TEST(StreamFeed, IsShownBetweenItsFrames) {
  FeedState feed;
  const Clock::time_point start = Clock::now();
  for (int f = 0; f < 4; ++f)
    feed.recent.push_back({feed.frame = standing_at({1.0 * f, 0, 0}, 1).frame,
                           start + std::chrono::milliseconds(100 * f)});
  const auto shown_at = [&](int ms) {
    return frame_to_show(feed, start + std::chrono::milliseconds(ms))
        .actors[0]
        .pose->root_position.x();
  };
  EXPECT_NEAR(shown_at(325), 1.75, 1e-6);
  EXPECT_EQ(shown_at(900), 3);
}

TEST(StreamFeed, SaysWhenTheStreamIsLostAndConnectsAgain) {
  std::optional<test::OpenServer> server(Address{.port = 0});
  const Address address = server->address();
  server->start(one_actor("first"));
  const StreamFeed feed(address);
  const auto comes_to = [&](const std::string& name, bool connected) {
    for (int attempt = 0; attempt < 6000; ++attempt) {
      const FeedState state = feed.state();
      if (state.scene && state.scene->name == name && state.trouble.empty() == connected)
        return true;
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return false;
  };
  ASSERT_TRUE(comes_to("first", true));
  // The port is taken again at once, so that no other test can get it.
  server.emplace(address);
  ASSERT_TRUE(comes_to("first", false));
  server->start(one_actor("second"));
  EXPECT_TRUE(comes_to("second", true));
}

}  // namespace
}  // namespace sinew::client
