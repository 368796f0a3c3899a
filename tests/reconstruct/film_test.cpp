#include "tests/reconstruct/filmed.hpp"

namespace sinew::test {
namespace {

Vec3 on_a_curve(double time_s) { return {2 * time_s - 1, std::pow(time_s, 3), 4}; }

class OneMarker : public testing::Test {
 protected:
  OneMarker() {
    for (int i = 0; i <= 20; ++i) scenes.push_back({{on_a_curve(i / 20.0)}});
  }

  const Camera camera{"", {1000, 1000, {1000, 1000}, {500, 500}}};
  std::vector<VolumeScene> scenes;
};

TEST_F(OneMarker, AFreeRunningCameraSeesItAtItsOwnInstants) {
  const Film film({{camera, camera}}, scenes, 20, {.rate = 30, .free_running = true});
  EXPECT_EQ(film.image_count(), 31);
  EXPECT_EQ(film.exposed_s(0, 15), 0.5);
  const double time_s = film.exposed_s(1, 15);
  EXPECT_GT(std::abs(time_s - 0.5), 1e-3);
  EXPECT_LT((film.spots(1, 15).at(0).pixel - camera.project(on_a_curve(time_s)).value()).norm(),
            1e-6);
}

TEST_F(OneMarker, BlurDrawsItOutButLeavesItsCentre) {
  const Film film({{camera}}, scenes, 20, {.exposure_s = 0.02});
  const Centroid blob = film.detected_footage()[0][4].centroids.at(0);
  EXPECT_NEAR(film.spots(0, 4).at(0).sweep_px.x(), 10, 1e-6);
  EXPECT_GT(blob.elongation, 2);
  EXPECT_LT((blob.pixel - camera.project(on_a_curve(0.2)).value()).norm(), 0.2);
}

}  // namespace
}  // namespace sinew::test
