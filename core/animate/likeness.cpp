#include "core/animate/likeness.hpp"

#include "core/animate/poses.hpp"

namespace sinew::animate {
namespace {

// A velocity counts as the way that it covers in this time, and a contact as this distance.
constexpr double kVelocityS = 0.12;
constexpr float kContactM = 0.07F;
constexpr int kTraitJoints = 10;

}  // namespace

TraitsOf::TraitsOf(const Motion& motion) : motion_(motion), known_(motion.frames.size()) {
  for (const char* name : {"Hips", "Head", "LeftLeg", "RightLeg", "LeftFoot", "RightFoot",
                           "LeftToeBase", "RightToeBase", "LeftHand", "RightHand"})
    joints_.push_back(motion.skeleton.index_of(name));
}

const Traits& TraitsOf::operator[](std::size_t frame) {
  if (known_[frame]) return *known_[frame];
  const PoseFrame& posed = motion_.frames[frame];
  const std::size_t reach = std::max(1.0, motion_.rate / 40);
  const std::size_t other =
      frame + reach < known_.size() ? frame + reach : frame - std::min(frame, reach);
  const double per_second =
      other == frame ? 0 : motion_.rate / (static_cast<double>(other) - static_cast<double>(frame));
  forward_kinematics(motion_.skeleton, posed.pose, now_);
  forward_kinematics(motion_.skeleton, motion_.frames[other].pose, later_);
  const Rigid3 own_from_world = stance_of(posed.pose).inverse();
  Traits& traits = known_[frame].emplace();
  for (int i = 0; i < kTraitJoints; ++i) {
    const Vec3& place = now_[joints_[i]].position;
    const Vec3 step = kVelocityS * per_second * (later_[joints_[i]].position - place);
    traits.segment<3>(3 * i) = (own_from_world * place).cast<float>();
    traits.segment<3>(3 * (kTraitJoints + i)) = (own_from_world.rotation * step).cast<float>();
  }
  const auto& [left, right] = posed.feet;
  traits.tail<4>() =
      kContactM *
      Eigen::Matrix<bool, 4, 1>(left.heel, left.toe, right.heel, right.toe).cast<float>();
  return traits;
}

double TraitsOf::liveliness(std::size_t frame) {
  return (*this)[frame].segment<3 * kTraitJoints>(3 * kTraitJoints).squaredNorm();
}

}  // namespace sinew::animate
