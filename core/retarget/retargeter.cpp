#include "core/retarget/retargeter.hpp"

#include <algorithm>

namespace sinew {
namespace {

// How far the ankle is above the lowest point of the sole, with the foot turned this way.
double ankle_over_sole(const Leg& leg, const Quat& world_from_foot) {
  const Vec3 under_ball = world_from_foot * leg.ball + Vec3(0, leg.heel.y() - leg.ball.y(), 0);
  return -std::min((world_from_foot * leg.heel).y(), under_ball.y());
}

}  // namespace

Retargeter::Body::Body(const Skeleton& figure)
    : skeleton(figure),
      legs(legs_of(figure)),
      between_hips((figure[legs[0].hip].offset + figure[legs[1].hip].offset) / 2),
      leg_length(figure[legs[0].knee].offset.norm() + figure[legs[0].ankle].offset.norm()),
      ankle_height(figure.rest_position(legs[0].ankle).y()) {}

Retargeter::Retargeter(const Skeleton& source, const Skeleton& target, double rate)
    : source_(source),
      target_(target),
      scale_(target_.leg_length / source_.leg_length),
      planter_(target, rate) {
  for (const Joint& joint : target.joints) source_of_.push_back(source.find(joint.name));
  out_.pose = rest_pose(target);
}

Rigid3 Retargeter::foot_goal(const Pose& pose, std::size_t side) const {
  const Leg& from = source_.legs[side];
  const Leg& to = target_.legs[side];
  Rigid3 goal = world_from_joint(source_.skeleton, pose, from.ankle);
  const double sole_height = goal.translation.y() - ankle_over_sole(from, goal.rotation);
  // Wider hips take a wider stance. The shift turns with the foot, so a planted foot stays put.
  const double wider =
      target_.skeleton[to.hip].offset.x() - scale_ * source_.skeleton[from.hip].offset.x();
  goal.translation = scale_ * goal.translation + goal.rotation * Vec3(wider, 0, 0);
  goal.translation.y() = scale_ * sole_height + ankle_over_sole(to, goal.rotation);
  return goal;
}

const PoseFrame& Retargeter::retarget(const PoseFrame& frame) {
  out_.stamp = frame.stamp;
  out_.feet = frame.feet;
  out_.tracked = frame.tracked;
  for (JointIndex j = 0; j < source_of_.size(); ++j) {
    out_.pose.rotations[j] =
        source_of_[j] ? frame.pose.rotations[*source_of_[j]] : Quat::Identity();
  }
  const Quat& world_from_root = frame.pose.rotations[0];
  Vec3 hips = scale_ * (frame.pose.root_position + world_from_root * source_.between_hips);
  hips.y() += target_.ankle_height - scale_ * source_.ankle_height;
  out_.pose.root_position = hips - world_from_root * target_.between_hips;
  planter_.plant(out_, {foot_goal(frame.pose, 0), foot_goal(frame.pose, 1)});
  return out_;
}

}  // namespace sinew
