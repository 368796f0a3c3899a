#include "dynamics/sole_patches.hpp"

#include "core/body/skeleton_template.hpp"

namespace sinew::dynamics {
namespace {

// A contact ends as the ball lifts, and a sprinter's is often too brief to be one. Force plates
// show the toes pushing until they move at about this share of the hips' speed.
constexpr double kPushingToeSpeed = 0.6;
constexpr double kRunningSpeed = 2.5;

}  // namespace

Vec3 SolePatch::nearest(const Vec3& point) const {
  const Vec3 core = sole().nearest_on_axis(point);
  const Vec3 aside(point.x() - core.x(), 0, point.z() - core.z());
  return core + aside * std::min(1.0, sole().radius / (aside.norm() + 1e-12));
}

std::vector<SolePatches> find_sole_patches(const Motion& motion) {
  const Skeleton& skeleton = motion.skeleton;
  const std::vector<Leg> legs = legs_of(skeleton);
  std::vector soles(motion.frames.size(), SolePatches(legs.size()));
  for (std::size_t i = 0; i < legs.size(); ++i) {
    const Leg& leg = legs[i];
    const Vec3 ball(leg.ball.x(), leg.heel.y(), leg.ball.z());
    const Vec3 toes = ball + skeleton.bone(leg.toes);
    const auto foot_at = [&](std::size_t f) {
      return world_from_joint(skeleton, motion.frames[f].pose, leg.ankle);
    };
    for (std::size_t f = 0; f < soles.size(); ++f) {
      const Rigid3 foot = foot_at(f);
      SolePatch& patch = soles[f][i];
      patch = {foot * leg.heel, foot * ball, foot * toes, motion.frames[f].feet[i].any()};
      const std::size_t other = f > 0 ? f - 1 : std::min<std::size_t>(1, soles.size() - 1);
      const double hips_move =
          (motion.frames[f].pose.root_position - motion.frames[other].pose.root_position).norm();
      const bool may_push =
          (f > 0 && soles[other][i].loaded) ||
          (patch.tip.y() < 0 && (f == 0 || hips_move * motion.rate > kRunningSpeed));
      if (may_push && (patch.tip - foot_at(other) * toes).norm() < kPushingToeSpeed * hips_move)
        patch.loaded = true;
      patch.heel.y() = patch.ball.y() = patch.tip.y() = std::min(patch.heel.y(), patch.ball.y());
    }
  }
  return soles;
}

}  // namespace sinew::dynamics
