#include "dynamics/footprints.hpp"

#include "core/body/figure.hpp"

namespace sinew {
namespace {

// A contact ends as the ball lifts, and a sprinter's is often too brief to be one. Force plates
// show the toes pushing until they move at about this share of the hips' speed.
constexpr double kPushingToeSpeed = 0.6;
constexpr double kRunningSpeed = 2.5;

}  // namespace

Vec3 Footprint::nearest(const Vec3& point) const {
  const Vec3 core = sole().nearest_on_axis(point);
  const Vec3 aside(point.x() - core.x(), 0, point.z() - core.z());
  return core + aside * std::min(1.0, sole().radius / (aside.norm() + 1e-12));
}

std::vector<Footprints> find_footprints(const Motion& motion) {
  const Skeleton& skeleton = motion.skeleton;
  std::vector<Footprints> prints(motion.frames.size());
  for (std::size_t side = 0; side < 2; ++side) {
    const Leg leg = legs_of(skeleton).at(side);
    const Vec3 ball(leg.ball.x(), leg.heel.y(), leg.ball.z());
    Vec3 tip_before = Vec3::Zero();
    for (std::size_t f = 0; f < prints.size(); ++f) {
      const PoseFrame& frame = motion.frames[f];
      const Rigid3 foot = world_from_joint(skeleton, frame.pose, leg.ankle);
      const Vec3 tip = foot * Vec3(ball + skeleton.bone(leg.toes));
      Footprint& print = prints[f].at(side);
      print = {foot * leg.heel, foot * ball, tip, frame.feet.at(side).any()};
      print.heel.y() = print.ball.y() = print.tip.y() = std::min(print.heel.y(), print.ball.y());
      if (f > 0 && !print.loaded) {
        const double hips_move =
            (frame.pose.root_position - motion.frames[f - 1].pose.root_position).norm();
        const bool runs_on_toes = tip.y() < 0 && hips_move * motion.rate > kRunningSpeed;
        print.loaded = (prints[f - 1].at(side).loaded || runs_on_toes) &&
                       (tip - tip_before).norm() < kPushingToeSpeed * hips_move;
      }
      tip_before = tip;
    }
  }
  return prints;
}

}  // namespace sinew
