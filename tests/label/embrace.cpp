#include "tests/label/embrace.hpp"

#include "core/body/skeleton_template.hpp"
#include "core/math/rotation.hpp"

namespace sinew::test {
namespace {

constexpr std::size_t kEmbraceFrames = 420;

Motion embracing(const Skeleton& figure, double heading) {
  Motion motion{figure, kShowRate, {}};
  for (std::size_t f = 0; f < kEmbraceFrames; ++f) {
    const double time_s = static_cast<double>(f) / kShowRate;
    const double near = ease(time_s / 1.5) * ease((7 - time_s) / 1.5);
    const double wrap = ease((time_s - 1.2) / 0.8) * ease((5.8 - time_s) / 0.8);
    Pose pose = rest_pose(figure);
    pose.rotations[0] = about(Vec3::UnitY(), heading + kPi * ease((time_s - 2.3) / 2.4));
    pose.root_position += pose.rotations[0] * Vec3(0.05, 0, -1 + 0.875 * near);
    const auto rotate = [&](const std::string& bone, const Quat& rotation) {
      pose.rotations[figure.index_of(bone)] = rotation;
    };
    rotate("Neck", about(Vec3::UnitZ(), -0.4 * near));
    for (std::size_t side = 0; side < 2; ++side) {
      const double sign = side == 0 ? 1 : -1;
      // The left arm goes over the other's shoulder, and the right one round their waist.
      const double drop = 1.3 - near * (side == 0 ? 1.4 : 0.6);
      const double step = sign * 0.15 * std::sin(7 * time_s);
      rotate(sided(side, "Arm"),
             about(Vec3::UnitY(), -sign * 1.25 * near) * about(Vec3::UnitZ(), -sign * drop));
      rotate(sided(side, "ForeArm"), about(Vec3::UnitY(), -sign * (0.25 + 1.15 * wrap)));
      rotate(sided(side, "UpLeg"), about(Vec3::UnitX(), step - 0.05));
      rotate(sided(side, "Leg"), about(Vec3::UnitX(), 0.2 + step));
    }
    motion.frames.push_back({{static_cast<std::int64_t>(f)}, pose});
  }
  return motion;
}

void hide_behind(const Motion& motion, MarkerTake& markers) {
  const std::vector<SegmentCapsule> capsules = capsules_of(motion.skeleton);
  for (std::size_t f = 0; f < kEmbraceFrames; ++f) {
    const std::vector<Placement> world = forward_kinematics(motion.skeleton, motion.frames[f].pose);
    for (Sample& marker : std::span(&markers.at(f, 0), markers.names.size())) {
      const auto covers = [&](const SegmentCapsule& part) {
        const auto& [from, to, radius] = part.capsule;
        const Vec3 place = world[part.bone].to_local(*marker) - from;
        const double along = std::clamp(place.dot(to - from) / (to - from).squaredNorm(), 0.0, 1.0);
        return (place - along * (to - from)).norm() < radius + 0.02;
      };
      if (std::ranges::any_of(capsules, covers)) marker.reset();
    }
  }
}

}  // namespace

Show embrace(std::string_view set, const ActorOptions& first, const ActorOptions& second) {
  Show show;
  std::vector<Motion> motions;
  for (const ActorOptions& build : {first, second}) {
    const Actor actor = dressed_in(set, build);
    show.add(actor, motions.emplace_back(embracing(actor.skeleton, motions.empty() ? 0 : kPi)));
  }
  hide_behind(motions[0], show.truths[1]);
  hide_behind(motions[1], show.truths[0]);
  return show;
}

}  // namespace sinew::test
