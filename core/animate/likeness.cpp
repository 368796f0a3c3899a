#include "core/animate/likeness.hpp"

#include "core/animate/poses.hpp"
#include "core/body/skeleton_template.hpp"

namespace sinew::inline core::animate {
namespace {

// A velocity counts as the way that it covers in this time, and a contact as this distance.
constexpr double kVelocityS = 0.12;
constexpr float kContactM = 0.07F;

}  // namespace

TraitsOf::TraitsOf(const Motion& motion)
    : motion_(motion), feet_(legs_of(motion.skeleton).size()), known_(motion.frames.size()) {
  using enum SegmentRole;
  for (JointIndex j = 0; j < motion.skeleton.size(); ++j) {
    if (std::ranges::count(std::array{kPelvis, kHead, kShank, kFoot, kToes, kHand},
                           role_of(motion.skeleton, j)) > 0)
      joints_.push_back(j);
  }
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
  Traits& traits = known_[frame].emplace(6 * joints_.size() + 2 * feet_);
  for (std::size_t i = 0; i < joints_.size(); ++i) {
    const Vec3& place = now_[joints_[i]].position;
    const Vec3 step = kVelocityS * per_second * (later_[joints_[i]].position - place);
    traits.segment<3>(3 * i) = (own_from_world * place).cast<float>();
    traits.segment<3>(3 * (joints_.size() + i)) = (own_from_world.rotation * step).cast<float>();
  }
  for (std::size_t foot = 0; foot < feet_; ++foot) {
    traits[6 * joints_.size() + 2 * foot] = posed.feet[foot].heel ? kContactM : 0;
    traits[6 * joints_.size() + 2 * foot + 1] = posed.feet[foot].toe ? kContactM : 0;
  }
  return traits;
}

double TraitsOf::liveliness(std::size_t frame) {
  return (*this)[frame].segment(3 * joints_.size(), 3 * joints_.size()).squaredNorm();
}

}  // namespace sinew::inline core::animate
