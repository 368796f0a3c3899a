#include "core/math/rotation.hpp"

#include <gtest/gtest.h>

#include "core/math/random.hpp"
#include "core/math/up_axis.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew {
namespace {

Quat from_zxy(const Vec3& angles) {
  return about(Vec3::UnitZ(), angles[0]) * about(Vec3::UnitX(), angles[1]) *
         about(Vec3::UnitY(), angles[2]);
}

TEST(Rotation, AnglesFollowFullTurnsThroughGimbalLock) {
  Vec3 previous(0.3, 0, -0.2);
  for (int step = 0; step <= 720; ++step) {
    const Vec3 truth(0.3, radians(step), -0.2);
    previous = zxy_angles(from_zxy(truth), previous);
    ASSERT_LT((previous - truth).norm(), 1e-6) << step;
  }
}

TEST(Rotation, TheLogarithmGoesTheShortWay) {
  const Vec3 rotation = log_rotation(exp_rotation({0, radians(350), 0}));
  EXPECT_LT((rotation - Vec3(0, radians(-10), 0)).norm(), 1e-12);
}

TEST(Rotation, ARigidFitRecoversTheMotionOfAFlatCluster) {
  Random random(1);
  const Rigid3 truth{random.rotation(), random.normal3()};
  const std::vector<Vec3> from{{0, 0, 0}, {0.1, 0, 0}, {0, 0.2, 0}};
  const std::vector<Vec3> to{truth * from[0], truth * from[1], truth * from[2]};
  const Rigid3 found = fit_rigid(from, to);
  EXPECT_LT(found.rotation.angularDistance(truth.rotation), 1e-9);
  EXPECT_LT((found.translation - truth.translation).norm(), 1e-9);
}

TEST(UpAxis, EachTurnsToPlusYAndParsesFromItsName) {
  for (const UpAxis up : kUpAxes) {
    EXPECT_LT((world_from_file(up) * direction(up) - Vec3::UnitY()).norm(), 1e-12);
    EXPECT_EQ(parse_up_axis(to_string(up)), up);
  }
  EXPECT_EQ(parse_up_axis("z"), UpAxis::kPlusZ);
  EXPECT_FALSE(parse_up_axis("up"));
}

}  // namespace
}  // namespace sinew
