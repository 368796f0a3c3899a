#include "core/animate/details.hpp"

#include <algorithm>

#include "core/math/rotation.hpp"
#include "core/retarget/rotation_map.hpp"
#include "core/retarget/rotations.hpp"
#include "core/retarget/shape/physique.hpp"

namespace sinew::inline core::animate {
namespace {

HandPose hand_pose_at(std::span<const HandLayer::Key> keys, double time_s) {
  const auto next = std::ranges::upper_bound(keys, time_s, {}, &HandLayer::Key::time_s);
  if (next == keys.begin()) return next->pose;
  HandPose pose = std::prev(next)->pose;
  if (next == keys.end()) return pose;
  const double before_s = std::prev(next)->time_s;
  for (std::size_t finger = 0; finger < pose.size(); ++finger)
    pose[finger] = std::lerp(pose[finger], next->pose[finger],
                             ease((time_s - before_s) / (next->time_s - before_s)));
  return pose;
}

void close_hand(const Physique& body, const HandLayer& layer, double time_s, Pose& pose) {
  const double weight = layer.weight.at(time_s);
  if (weight == 0) return;
  const HandPose closed = hand_pose_at(layer.keys, time_s);
  const Anatomy::Side& side = body.sides[layer.side];
  const Quat hand = world_from_joint(body.skeleton, pose, side.arm.end).rotation *
                    body.straight[side.arm.end].rotation.conjugate();
  Pose wanted = pose;
  for (std::size_t finger = 0; finger < closed.size(); ++finger) {
    for (std::size_t bone = 0; bone < side.fingers[finger].size(); ++bone) {
      const JointIndex j = side.fingers[finger][bone];
      if (j == kNoJoint) continue;
      wanted.rotations[j] =
          world_from_joint(body.skeleton, wanted, body.skeleton[j].parent).rotation.conjugate() *
          hand * curled_finger(layer.side, finger, bone, closed[finger]) *
          body.straight[j].rotation;
      pose.rotations[j] = pose.rotations[j].slerp(weight, wanted.rotations[j]);
    }
  }
}

void add_detail(const Physique& body, const Layer& layer, double time_s, Pose& pose) {
  const double weight = layer.weight.at(time_s);
  if (weight == 0 || !layer.rotation) return;
  const Joint& joint = body.skeleton[layer.joint];
  const Quat axes =
      joint.parent == kNoJoint ? Quat::Identity() : body.straight[joint.parent].rotation;
  const Quat keyed = layer.rotation->rotation(time_s);
  Quat& rotation = pose.rotations[layer.joint];
  rotation =
      layer.replaces
          ? rotation.slerp(weight, axes.conjugate() * keyed * body.straight[layer.joint].rotation)
          : exp_rotation(axes.conjugate() * Vec3(weight * log_rotation(keyed))) * rotation;
  if (body.skeleton.made_from) joint.limits.clamp(rotation);
}

}  // namespace

void apply_details(Motion& motion, const Character& character, const Layering& layering) {
  if (layering.hands.empty() && layering.details.empty()) return;
  const Physique body(character);
  for (std::size_t f = 0; f < motion.frames.size(); ++f) {
    const double time_s = static_cast<double>(f) / motion.rate;
    Pose& pose = motion.frames[f].pose;
    for (const HandLayer& layer : layering.hands) close_hand(body, layer, time_s, pose);
    for (const Layer& layer : layering.details) add_detail(body, layer, time_s, pose);
  }
}

}  // namespace sinew::inline core::animate
