#include "core/reconstruct/reconstructor.hpp"

#include <gtest/gtest.h>

#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {
namespace {

// Level cameras 4 m from the origin, facing it, at these bearings.
Rig level_ring(const std::vector<double>& bearings_degrees, bool fisheye = false) {
  Rig rig;
  for (const double bearing : bearings_degrees) {
    rig.cameras.push_back(
        {"",
         {1280, 800, {900, 910}, {630, 410}, {-0.1, 0.03, 0.001, -0.002}, fisheye},
         {about(Vec3::UnitY(), radians(bearing)), {0, 0, 4}}});
  }
  return rig;
}

CentroidFrame exact_images(const Rig& rig, const std::vector<Vec3>& markers,
                           FrameStamp stamp = {}) {
  CentroidFrame frame{stamp};
  for (const Camera& camera : rig.cameras) {
    std::vector<Centroid>& centroids = frame.cameras.emplace_back();
    for (const Vec3& marker : markers) centroids.push_back({camera.project(marker).value(), 10});
  }
  return frame;
}

testing::AssertionResult are_the_markers(const PointFrame& frame,
                                         const std::vector<Vec3>& markers) {
  const auto same = [](const Vec3& a, const Vec3& b) { return (a - b).norm() < 1e-5; };
  if (std::ranges::is_permutation(frame.points, markers, same)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << frame.points.size() << " points for " << markers.size();
}

std::vector<Vec3> marker_cloud(std::size_t count) {
  Random random(1);
  std::vector<Vec3> markers(count);
  for (Vec3& marker : markers) marker = random.uniform(0.2, 1.2) * random.direction();
  return markers;
}

TEST(Reconstructor, FindsACloudExactlyInItsFirstFrameThroughEitherLens) {
  for (const bool fisheye : {false, true}) {
    const Rig rig = level_ring({0, 50, 110, 170, 220, 300}, fisheye);
    const std::vector<Vec3> markers = marker_cloud(100);
    EXPECT_TRUE(
        are_the_markers(Reconstructor(rig).reconstruct(exact_images(rig, markers)), markers));
  }
}

TEST(Reconstructor, TwoMarkersInAPlaneWithTwoCamerasWaitUnlessTheyAreKnown) {
  const Rig rig = level_ring({0, 80});
  const std::vector<Vec3> apart{{0.3, 0.01, 0}, {-0.3, 0, 0.1}};
  const std::vector<Vec3> level{{0.3, 0, 0}, {-0.3, 0, 0.1}};
  const ReconstructOptions tight{.most_tolerance_px = 0.5};
  EXPECT_TRUE(are_the_markers(Reconstructor(rig, tight).reconstruct(exact_images(rig, level)), {}));

  Reconstructor following(rig, tight);
  EXPECT_TRUE(are_the_markers(following.reconstruct(exact_images(rig, apart, {0})), apart));
  EXPECT_TRUE(are_the_markers(following.reconstruct(exact_images(rig, level, {1})), level));
  EXPECT_TRUE(are_the_markers(following.reconstruct(exact_images(rig, level, {2, true})), {}));
}

TEST(Reconstructor, RaysThatMeetHeadOnGiveNoPoint) {
  const Rig rig = level_ring({0, 180});
  EXPECT_TRUE(
      are_the_markers(Reconstructor(rig).reconstruct(exact_images(rig, {{0.01, 0, 0}})), {}));
}

TEST(Reconstructor, ABumpedCameraIsOutvoted) {
  const Rig rig = level_ring({0, 50, 110, 170, 220, 300});
  const std::vector<Vec3> markers = marker_cloud(20);
  CentroidFrame frame = exact_images(rig, markers);
  for (Centroid& centroid : frame.cameras[2]) centroid.pixel.y() += 9;
  Reconstructor reconstructor(rig);
  EXPECT_TRUE(are_the_markers(reconstructor.reconstruct(frame), markers));
  EXPECT_EQ(reconstructor.centroids_used(1), 20);
  EXPECT_EQ(reconstructor.centroids_used(2), 0);
}

TEST(Reconstructor, DarkCamerasGiveNoPointsAndAMissingOneIsAnError) {
  const Rig rig = level_ring({0, 80, 200});
  Reconstructor reconstructor(rig);
  const PointFrame& frame = reconstructor.reconstruct(exact_images(rig, {}, {7}));
  EXPECT_TRUE(frame.points.empty());
  EXPECT_EQ(frame.stamp.index, 7);
  EXPECT_THROW(reconstructor.reconstruct({}), std::invalid_argument);
}

}  // namespace
}  // namespace sinew::test
