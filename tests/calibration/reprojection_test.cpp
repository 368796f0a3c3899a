#include "calibration/poses/reprojection.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "core/math/rotation.hpp"
#include "tests/support/derivatives.hpp"

namespace sinew::calibration {
namespace {

TEST(Reprojection, HasTheDerivativesOfItsError) {
  const CameraEstimate station{
      .lens = {1280, 800, {900, 910}, {630, 405}, {-0.2, 0.05, 0.001, -0.002}},
      .camera_from_world = {exp_rotation({0.2, -0.3, 0.1}), {0.1, -0.2, 4}},
      .noise_px = 0.2};
  const Moment moment{.time_s = 3,
                      .world_from_target = {exp_rotation({1, 0.5, -0.7}), {0.9, 0.4, 0.2}}};
  const Observation observation{.glimpse = {{700, 450}, {120, -80}}};
  const Reprojection reprojection{&station, &moment, &observation, {0.3, 0.2, -0.1}};
  std::vector<int> terms(kCameraTerms);
  std::iota(terms.begin(), terms.end(), 0);
  Reprojection::Slopes slopes;
  reprojection.error(CameraStep::Zero(), TargetStep::Zero(), terms, &slopes);
  const auto by_camera = [&](const Eigen::VectorXd& step) {
    return reprojection.error(step, TargetStep::Zero()).value();
  };
  const auto by_target = [&](const Eigen::VectorXd& step) {
    return reprojection.error(CameraStep::Zero(), step).value();
  };
  EXPECT_LT(test::jacobian_error(slopes.camera, by_camera), 1e-5);
  EXPECT_LT(test::jacobian_error(slopes.target, by_target), 1e-5);
}

}  // namespace
}  // namespace sinew::calibration
