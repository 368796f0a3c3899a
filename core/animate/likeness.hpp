#pragma once

#include "core/body/motion.hpp"

namespace sinew::inline core::animate {

// A moment of a body, wherever it stands and faces: the places and velocities of its limbs, and
// what its feet touch. Two moments are as alike as these are near.
using Traits = Eigen::VectorXf;

// Works each out when it is first asked for.
class TraitsOf {
 public:
  explicit TraitsOf(const Motion& motion);

  const Traits& operator[](std::size_t frame);
  // How much the limbs move, on the scale of a squared distance between traits.
  double liveliness(std::size_t frame);

 private:
  const Motion& motion_;
  std::size_t feet_;
  std::vector<JointIndex> joints_;
  std::vector<std::optional<Traits>> known_;
  std::vector<Placement> now_, later_;
};

}  // namespace sinew::inline core::animate
