#include <gtest/gtest.h>

#include "core/contact/floor.hpp"
#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {
namespace {

// Round a circle, on ground of the given height.
std::vector<Vec3> footfalls(double radius,
                            const std::function<double(double x, double z)>& height) {
  Random random(1);
  std::vector<Vec3> rests;
  for (int step = 0; step < 16; ++step) {
    const double x = radius * std::cos(0.4 * step);
    const double z = radius * std::sin(0.4 * step);
    rests.emplace_back(Vec3(x, height(x, z), z) + 0.003 * random.direction());
  }
  return rests;
}

TEST(TiltedFloor, IsFoundAndLevelled) {
  const auto slope = [](double x, double z) {
    return 0.3 + std::tan(radians(5)) * (0.6 * x + 0.8 * z);
  };
  const std::vector<Vec3> rests = footfalls(1.5, slope);
  const std::optional<TiltedFloor> floor = find_tilted_floor(rests);
  ASSERT_TRUE(floor);
  EXPECT_NEAR(degrees(floor->tilt()), 5, 0.15);
  const Rigid3 level = floor->level_from_tilted();
  for (const Vec3& rest : rests) EXPECT_NEAR((level * rest).y(), (level * rests[0]).y(), 0.008);
}

TEST(TiltedFloor, LevelGroundAStepAndOneSpotAreLeftAlone) {
  EXPECT_FALSE(find_tilted_floor(footfalls(1.5, [](double, double) { return 0.1; })));
  EXPECT_FALSE(
      find_tilted_floor(footfalls(1.5, [](double x, double) { return x > 0 ? 0.18 : 0; })));
  EXPECT_FALSE(find_tilted_floor(footfalls(0.1, [](double x, double) { return 0.1 * x; })));
}

}  // namespace

}  // namespace sinew::test
