#include "vision/blob_detector.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <utility>

#include "core/math/random.hpp"
#include "sim/cameras/renderer.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {
namespace {

// The bytes between rows are white, and none follow the last: reading either shows.
struct Picture {
  Picture(int columns, int rows, std::uint8_t level = 0)
      : width(columns), height(rows), pixels((rows - 1) * (columns + 3) + columns, 255) {
    for (int y = 0; y < height; ++y) std::fill_n(&at(0, y), width, level);
  }
  std::uint8_t& at(int x, int y) { return pixels[y * (width + 3) + x]; }
  ImageView view() const { return {pixels.data(), width, height, width + 3}; }

  int width;
  int height;
  std::vector<std::uint8_t> pixels;
};

// Takes the blob at a pixel out of the picture.
Centroid flood(Picture& picture, int x0, int y0, int threshold) {
  Centroid blob;
  double weight = 0;
  for (std::vector<std::pair<int, int>> open{{x0, y0}}; !open.empty();) {
    const auto [x, y] = open.back();
    open.pop_back();
    if (x < 0 || y < 0 || x >= picture.width || y >= picture.height) continue;
    const int excess = std::exchange(picture.at(x, y), 0) - threshold;
    if (excess <= 0) continue;
    blob.pixel += excess * Vec2(x, y);
    blob.area_px += 1;
    weight += excess;
    for (int i = 0; i < 9; ++i) open.emplace_back(x + i % 3 - 1, y + i / 3 - 1);
  }
  blob.pixel /= weight;
  return blob;
}

std::vector<Centroid> plain_blobs(Picture picture, int threshold) {
  std::vector<Centroid> blobs;
  for (int y = 0; y < picture.height; ++y) {
    for (int x = 0; x < picture.width; ++x) {
      if (picture.at(x, y) > threshold) blobs.push_back(flood(picture, x, y, threshold));
    }
  }
  return blobs;
}

Picture speckled(int width, double lit_share, Random& random) {
  Picture picture(width, 1 + static_cast<int>(random.below(12)));
  for (int i = 0; i < width * picture.height; ++i) {
    if (random.uniform() < lit_share) picture.at(i % width, i / width) = random.below(256);
  }
  return picture;
}

class BlobsOnTarget : public testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

TEST_P(BlobsOnTarget, AgreeWithAFloodFillAtAnyWidth) {
  Random random(1);
  BlobDetector detector({.min_area_px = 1, .max_blobs = 10000, .split = false});
  for (const int width : {1, 2, 15, 31, 63, 64, 65, 127, 128, 129, 255, 256, 257, 333, 640}) {
    for (const double lit_share : {0.003, 0.05, 0.5, 1.0}) {
      for (const int threshold : {0, 40, 127, 128, 200, 255}) {
        const Picture picture = speckled(width, lit_share, random);
        const std::vector<Centroid> expected = plain_blobs(picture, threshold);
        const std::vector<Centroid>& found = detector.detect(picture.view(), threshold);
        ASSERT_EQ(found.size(), expected.size()) << width << " wide, above " << threshold;
        for (std::size_t i = 0; i < found.size(); ++i) {
          ASSERT_LT((found[i].pixel - expected[i].pixel).norm(), 1e-9);
          ASSERT_EQ(found[i].area_px, expected[i].area_px);
        }
      }
    }
  }
}

TEST_P(BlobsOnTarget, TheEndOfARowDoesNotTouchTheStartOfTheNext) {
  Picture picture(128, 2);
  picture.at(126, 0) = picture.at(127, 0) = picture.at(0, 1) = picture.at(1, 1) = 200;
  BlobDetector detector;
  const std::vector<Centroid>& found = detector.detect(picture.view(), 50);
  ASSERT_EQ(found.size(), 2);
  EXPECT_LT((found[0].pixel - Vec2(126.5, 0)).norm(), 1e-9);
  EXPECT_LT((found[1].pixel - Vec2(0.5, 1)).norm(), 1e-9);
}

INSTANTIATE_TEST_SUITE_P(Highway, BlobsOnTarget,
                         testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

TEST(Blobs, ASpotThatSlidesAcrossAPixelIsFollowedClosely) {
  Renderer renderer(64, 48, 1);
  BlobDetector detector;
  for (int step = 0; step <= 40; ++step) {
    const Spot spot{{30 + step / 40.0, 20 + step / 17.0}, 1.6};
    const std::vector<Centroid>& found = detector.detect(renderer.render({&spot, 1}));
    ASSERT_EQ(found.size(), 1);
    EXPECT_LT((found[0].pixel - spot.pixel).norm(), 0.04);
    EXPECT_LT(found[0].elongation, 1.1);
  }
}

TEST(Blobs, MergedSpotsAreElongated) {
  const std::vector<Spot> spots{{{30, 20}, 1.6}, {{32, 22}, 1.6}};
  BlobDetector detector;
  const std::vector<Centroid>& found = detector.detect(Renderer(64, 48, 1).render(spots));
  ASSERT_EQ(found.size(), 1);
  EXPECT_GT(found[0].elongation, 1.4);
}

TEST(Blobs, SpotsThatTouchArePartedInAnyDirection) {
  Renderer renderer(64, 48, 1);
  BlobDetector detector;
  BlobDetector plain({.split = false});
  for (int step = 0; step < 24; ++step) {
    const Vec2 along = 6.2 * Vec2(std::cos(step * kPi / 24), std::sin(step * kPi / 24));
    const Vec2 middle(30 + step / 7.0, 22);
    std::vector<Spot> spots{{middle, 2.6}, {middle + along, 2.4}};
    if (step % 2 == 1) spots.push_back({middle - along, 2.5});
    const ImageView image = renderer.render(spots);
    ASSERT_EQ(plain.detect(image).size(), 1);
    const std::vector<Centroid>& found = detector.detect(image);
    ASSERT_EQ(found.size(), spots.size()) << step;
    for (const Spot& spot : spots) {
      const auto residual = [&](const Centroid& blob) { return (blob.pixel - spot.pixel).norm(); };
      EXPECT_LT(residual(std::ranges::min(found, {}, residual)), 0.15) << step;
    }
  }
}

TEST(Blobs, AStreakStaysWhole) {
  BlobDetector detector;
  for (int step = 0; step < 24; ++step) {
    Picture picture(64, 64);
    const Vec2 along(std::cos(step * kPi / 24), std::sin(step * kPi / 24));
    for (int i = 0; i < 64 * 64; ++i) {
      const Vec2 from_middle = Vec2(i % 64, i >> 6) - Vec2(31.3, 31.6);
      const Vec2 off = from_middle - std::clamp(from_middle.dot(along), -9.0, 9.0) * along;
      picture.at(i % 64, i / 64) = 120 * std::exp(-off.squaredNorm() / 2);
    }
    const std::vector<Centroid>& found = detector.detect(picture.view());
    ASSERT_EQ(found.size(), 1) << step;
    EXPECT_GT(found[0].elongation, 4);
  }
}

TEST(Blobs, AMaskDropsABlobWholeOrLeavesItWhole) {
  const std::vector<Spot> spots{{{15, 16}, 3}, {{40.25, 16}, 3}};
  BlobDetector detector({.masks = {{14, 10, 25, 8}}});
  const std::vector<Centroid>& found = detector.detect(Renderer(64, 48, 1).render(spots));
  ASSERT_EQ(found.size(), 1);
  EXPECT_LT((found[0].pixel - spots[1].pixel).norm(), 0.04);
}

TEST(Blobs, TheThresholdFollowsTheBackground) {
  Random random(2);
  Picture picture(200, 100);
  for (int i = 0; i < 200 * 100; ++i) picture.at(i % 200, i / 200) = 90 + random.normal(5);
  picture.at(50, 60) = picture.at(51, 60) = 250;
  BlobDetector detector;
  const std::vector<Centroid>& found = detector.detect(picture.view());
  ASSERT_EQ(found.size(), 1);
  EXPECT_LT((found[0].pixel - Vec2(50.5, 60)).norm(), 1e-9);
}

TEST(Blobs, HotPixelsAndWindowsAreNoMarkers) {
  BlobDetector detector;
  Picture picture(200, 200);
  picture.at(7, 7) = 255;
  EXPECT_TRUE(detector.detect(picture.view(), 50).empty());
  EXPECT_TRUE(detector.detect(Picture(200, 200, 255).view(), 50).empty());
}

TEST(Blobs, AnOverexposedImageGivesNoneAndTheNextIsUnharmed) {
  BlobDetector detector;
  // Too many blobs, then too many runs as well.
  for (const int rows : {40, 1000}) {
    Picture picture(600, rows);
    for (int i = 0; i < 600 * rows; ++i) {
      picture.at(i % 600, i / 600) = i % 3 != 0 && i / 600 % 2 == 0 ? 255 : 0;
    }
    EXPECT_TRUE(detector.detect(picture.view(), 50).empty());
    EXPECT_TRUE(detector.overexposed());
    EXPECT_EQ(detector.detect(Picture(3, 3, 255).view(), 50).size(), 1);
    EXPECT_FALSE(detector.overexposed());
  }
}

}  // namespace
}  // namespace sinew::test
