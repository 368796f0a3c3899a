#include "core/physics/spring_bones.hpp"

#include <algorithm>
#include <cmath>

namespace sinew::inline core {
namespace {

// A correction within a shorter step would fling the tail, so it counts as taking this long.
constexpr double kBriefestSpringPush = 1.0 / 240;

Placement frame_or_world(JointIndex joint, std::span<const Placement> world_from_joint) {
  return joint == kNoJoint ? Placement() : world_from_joint[joint];
}

}  // namespace

SpringRig spring_rig_of(const Character& character, std::span<const ChainEffect> chains,
                        std::span<const SegmentCapsule> body) {
  const Skeleton& skeleton = character.skeleton;
  SpringRig rig = character.springs ? *character.springs : SpringRig();
  const std::size_t first = rig.colliders.size();
  rig.colliders.insert(rig.colliders.end(), body.begin(), body.end());
  for (const ChainEffect& chain : chains) {
    for (const std::string& name : chain.bones) {
      const JointIndex root = chain.joint_of(character, name);
      if (root == 0) chain.fail(name + " is the root, which has nothing to swing from");
      SpringRig named;
      named.add_tree(skeleton, root, {.feel = chain.feel, .above_floor = chain.collide});
      if (named.bones.empty()) chain.fail(name + " has no length to swing");
      for (auto& [joint, bone] : named.bones) {
        const Vec3 tail = skeleton.rest_position(joint) + bone.tail;
        for (std::size_t c = 0; c < body.size() && chain.collide; ++c) {
          // What the chain was modelled inside of must not throw it out.
          const double gap = body[c].capsule.distance(tail - skeleton.rest_position(body[c].bone));
          if (gap > bone.feel.radius_m && !skeleton.is_below(body[c].bone, root)) {
            bone.colliders.push_back(first + c);
          }
        }
        rig.bones[joint] = bone;
      }
    }
  }
  return rig;
}

SpringBones::SpringBones(const Skeleton& skeleton, SpringRig rig)
    : colliders_(std::move(rig.colliders)) {
  std::vector<bool> moves(skeleton.size());
  for (JointIndex j = 1; j < skeleton.size(); ++j) {
    moves[j] = rig.bones.contains(j) || moves[skeleton[j].parent];
    if (!moves[j]) continue;
    carried_.push_back({j, skeleton[j].parent, skeleton[j].offset});
    if (rig.bones.contains(j)) carried_.back().bone = std::move(rig.bones[j]);
  }
}

void SpringBones::restart(std::span<const Placement> world_from_joint) {
  for (Carried& one : carried_) {
    if (!one.bone) continue;
    one.tail = frame_or_world(one.bone->centre, world_from_joint)
                   .to_local(world_from_joint[one.joint] * one.bone->tail);
    one.velocity.setZero();
  }
}

void SpringBones::move_tail(Carried& one, double dt_s, const Vec3& wind,
                            std::span<const Placement> world_from_joint) const {
  const SpringRig::Bone& bone = *one.bone;
  const SpringSettings& feel = bone.feel;
  const Placement& head = world_from_joint[one.joint];
  const Placement centre = frame_or_world(bone.centre, world_from_joint);
  const double length = bone.tail.norm();
  const Vec3 along = head.rotation * bone.tail / length;

  // The reference's speed after any number of its steps, and so after a part of one.
  const double steps = dt_s / kSpringStepSeconds;
  const double kept = std::pow(1 - feel.drag, steps);
  const double pushes = feel.drag > 1e-9 ? (1 - kept) / feel.drag : steps;
  const Vec3 velocity = kept * (centre.rotation * one.velocity) + (1 - kept) * wind +
                        pushes * (feel.stiffness * along + feel.gravity);
  const Vec3 free = centre * one.tail + dt_s * velocity;

  const auto at_length = [&](const Vec3& point) -> Vec3 {
    const Vec3 ray = point - head.position;
    return head.position + length * (ray.norm() > 1e-9 ? ray.normalized() : along);
  };
  Vec3 tail = at_length(free);
  for (const std::size_t c : bone.colliders) {
    const auto& [carrier, shape] = colliders_[c];
    const Placement place = frame_or_world(carrier, world_from_joint);
    const Vec3 core = place * shape.nearest_on_axis(place.to_local(tail));
    const double reach = shape.radius + feel.radius_m;
    if ((tail - core).squaredNorm() < square(reach)) {
      tail = at_length(core + reach * (tail - core).normalized());
    }
  }
  if (bone.above_floor && tail.y() < feel.radius_m) {
    // The nearest point at that height that the bone reaches.
    const double rise = std::min(feel.radius_m - head.position.y(), length);
    Vec3 level(tail.x() - head.position.x(), 0, tail.z() - head.position.z());
    level = level.norm() > 1e-9 ? level.normalized() : Vec3::UnitZ();
    tail = head.position + rise * Vec3::UnitY() +
           std::sqrt(std::max(0.0, square(length) - square(rise))) * level;
  }
  one.tail = centre.to_local(tail);
  one.velocity = centre.rotation.transpose() *
                 (velocity + (tail - free) / std::max(dt_s, kBriefestSpringPush));
}

void SpringBones::step(double dt_s, const Vec3& wind, Pose& pose,
                       std::span<Placement> world_from_joint) {
  for (Carried& one : carried_) {
    const Placement& parent = world_from_joint[one.parent];
    Placement& place = world_from_joint[one.joint];
    Quat& rotation = pose.rotations[one.joint];
    const auto shift = std::ranges::find(pose.shifts, one.joint, &Shift::joint);
    place = {parent.rotation * rotation.toRotationMatrix(),
             parent * (shift == pose.shifts.end() ? one.offset : Vec3(one.offset + shift->by))};
    if (!one.bone) continue;
    if (dt_s > 0) move_tail(one, dt_s, wind, world_from_joint);
    const Vec3 aim = place.to_local(frame_or_world(one.bone->centre, world_from_joint) * one.tail);
    // The shortest turn; there is none to the very opposite, where the bone waits a step.
    const Vec3 axis = one.bone->tail.cross(aim);
    const Quat swing(one.bone->tail.norm() * aim.norm() + one.bone->tail.dot(aim), axis.x(),
                     axis.y(), axis.z());
    if (swing.norm() > 1e-14) rotation = (rotation * swing).normalized();
    place.rotation = parent.rotation * rotation.toRotationMatrix();
  }
}

}  // namespace sinew::inline core
