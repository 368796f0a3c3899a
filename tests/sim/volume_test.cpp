#include "sim/volume.hpp"

#include <gtest/gtest.h>

#include "formats/marker_sets.hpp"
#include "sim/performer.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {
namespace {

// At the origin, looking along +Z.
Camera plain_camera() { return {"", {1000, 1000, {1000, 1000}, {500, 500}}}; }

TEST(Volume, ASpotShrinksWithDistance) {
  const std::vector<Spot> spots =
      visible_spots(plain_camera(), {{{0, 0, 2}, {0, 0, -2}, {0, 0, 4}}});
  ASSERT_EQ(spots.size(), 2);
  EXPECT_NEAR(spots[0].radius_px, 3.5, 1e-9);
  EXPECT_NEAR(spots[1].radius_px, 1.75, 1e-9);
}

TEST(Volume, ABodyHidesWhatIsBehindItButDoesNotBuryItsOwnMarker) {
  const Capsule limb{{0, -1, 3}, {0, 1, 3}, 0.1};
  const auto is_seen = [&](const Vec3& marker) {
    return !visible_spots(plain_camera(), {{marker}, {limb}}).empty();
  };
  EXPECT_TRUE(is_seen({0, 0, 2.88}));
  EXPECT_TRUE(is_seen({0, 0, 2.93}));
  EXPECT_TRUE(is_seen({0.2, 0, 4}));
  EXPECT_FALSE(is_seen({0, 0, 3.07}));
  EXPECT_FALSE(is_seen({0.1, 0, 4}));
}

TEST(Volume, EachCameraTakesInTheWholeRoutineAndTheBodyHidesPartOfIt) {
  const Actor actor = make_actor(built_in_marker_set("CMU"));
  const Motion motion = perform(actor.skeleton, 10, 1);
  const std::vector<VolumeScene> scenes =
      volume_scenes(record_markers(actor, motion, 0, 1), &motion);
  const Rig rig = build_volume(scenes);
  ASSERT_EQ(rig.cameras.size(), 8);
  EXPECT_EQ(up_axis_of({rig.cameras}), UpAxis::kPlusY);
  const auto all = static_cast<double>(scenes.size() * actor.markers.size());
  for (const Camera& camera : rig.cameras) {
    double in_view = 0;
    double visible = 0;
    for (const VolumeScene& scene : scenes) {
      in_view += visible_spots(camera, {scene.markers}).size();
      visible += visible_spots(camera, scene).size();
    }
    EXPECT_GT(in_view / all, 0.999);
    EXPECT_NEAR(visible / all, 0.67, 0.13);
  }
}

}  // namespace
}  // namespace sinew::test
