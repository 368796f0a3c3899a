#include <gtest/gtest.h>

#include "core/math/random.hpp"
#include "core/math/statistics.hpp"
#include "core/reconstruct/reconstructor.hpp"
#include "formats/marker_sets.hpp"
#include "sim/performer.hpp"
#include "sim/renderer.hpp"
#include "vision/blob_detector.hpp"

namespace sinew::test {
namespace {

struct PointScore {
  // Of the markers that two cameras see.
  Spread found;
  Spread error_m;
  Spread ghosts;
};

class Reconstruction : public testing::Test {
 protected:
  using Observe = std::function<std::vector<Centroid>(const std::vector<Spot>&)>;

  PointScore score(const Rig& rig, std::size_t frames, double same_m,
                   const Observe& observe) const {
    const auto distance_to = [](const std::vector<Vec3>& points, const Vec3& point) {
      double least = 1e9;
      for (const Vec3& other : points) least = std::min(least, (other - point).norm());
      return least;
    };
    Reconstructor reconstructor(rig);
    PointScore result;
    for (std::size_t i = 0; i < frames; ++i) {
      CentroidFrame frame{{static_cast<std::int64_t>(i)}};
      for (const Camera& camera : rig.cameras) {
        frame.cameras.push_back(observe(visible_spots(camera, scenes[i])));
      }
      const std::vector<Vec3>& points = reconstructor.reconstruct(frame).points;
      for (const Vec3& marker : seen_by_two(rig, scenes[i])) {
        const double miss = distance_to(points, marker);
        result.found.add(miss < same_m ? 1 : 0);
        if (miss < same_m) result.error_m.add(miss);
      }
      for (const Vec3& point : points) {
        result.ghosts.add(distance_to(scenes[i].markers, point) < same_m ? 0 : 1);
      }
    }
    return result;
  }

  Observe with_noise(double noise_px, int reflections) {
    return [=, this](const std::vector<Spot>& spots) {
      std::vector<Centroid> centroids;
      centroids.reserve(spots.size() + reflections);
      for (const Spot& spot : spots) {
        centroids.push_back({spot.pixel + random.normal3(noise_px).head<2>(), 12});
      }
      for (int i = 0; i < reflections; ++i) {
        centroids.push_back({Vec2{random.uniform(0, 1280), random.uniform(0, 800)}, 12});
      }
      return centroids;
    };
  }

  Random random{1};
  const Actor actor = make_actor(built_in_marker_set("CMU"));
  const Motion motion = perform(actor.skeleton, 120, 1);
  const std::vector<StageScene> scenes = stage_scenes(record_markers(actor, motion, 0, 1), &motion);
};

TEST_F(Reconstruction, FromRenderedImagesIsGoodToAFifthOfAMillimetre) {
  Renderer renderer(1280, 800, 1);
  BlobDetector detector;
  const PointScore result = score(build_stage(scenes), 240, 0.01, [&](const auto& spots) {
    return detector.detect(renderer.render(spots));
  });
  EXPECT_GT(result.found.mean(), 0.995);
  EXPECT_LT(result.error_m.mean(), 0.0002);
  EXPECT_LT(result.ghosts.mean(), 0.001);
}

TEST_F(Reconstruction, ReflectionsMakeFewGhosts) {
  const PointScore result = score(build_stage(scenes), 600, 0.01, with_noise(0.05, 3));
  EXPECT_GT(result.found.mean(), 0.995);
  EXPECT_LT(result.ghosts.mean(), 0.015);
}

TEST_F(Reconstruction, ANoisyRigWidensTheTolerance) {
  const PointScore result = score(build_stage(scenes), 600, 0.02, with_noise(0.5, 0));
  EXPECT_GT(result.found.mean(), 0.99);
  EXPECT_LT(result.error_m.mean(), 0.003);
  EXPECT_LT(result.ghosts.mean(), 0.005);
}

TEST_F(Reconstruction, FourCamerasFindMostOfWhatTwoOfThemSee) {
  const Rig rig = build_stage(scenes, {.cameras = 4});
  const PointScore result = score(rig, 600, 0.01, with_noise(0.05, 0));
  EXPECT_GT(result.found.mean(), 0.97);
  EXPECT_LT(result.ghosts.mean(), 0.005);
}

}  // namespace
}  // namespace sinew::test
