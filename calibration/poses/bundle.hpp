#pragma once

#include "calibration/poses/moments.hpp"

namespace sinew::calibration {

// What a fit may change in each camera.
struct Freedom {
  // How far each term is expected to move at most; one with 0 is held. A lens's terms count from
  // the lens as given, and the others from where they are.
  CameraStep spread = CameraStep::Zero();
  // The camera whose pose and clock define the world's.
  std::size_t anchor = 0;

  std::vector<int> terms() const;
  // The inverse of each free term's spread in one camera.
  Eigen::VectorXd stiffness(std::size_t camera) const;
};

// Bundle adjustment: moves the cameras and each moment's target to where the observations put them.
// Every observed point must be in front of its camera.
void adjust(Setup& setup, std::span<Moment> moments, const Target& target, const Freedom& freedom);

// How well an adjusted bundle fixes its cameras. Real errors are not independent, so it also asks
// how far each tenth of the moments pulls away from the rest, and gives the larger answer.
class Uncertainty {
 public:
  Uncertainty(const Setup& setup, std::span<const Moment> moments, const Target& target,
              const Freedom& freedom);

  // The standard deviation of a sum over cameras and terms, with these factors for each camera.
  double deviation(std::span<const CameraStep> factors) const;

 private:
  std::vector<int> terms_;
  Eigen::MatrixXd covariance_;
  // A column for each tenth: how it would move the terms.
  Eigen::MatrixXd corrections_;
};

}  // namespace sinew::calibration
