#include "core/retarget/reshape.hpp"

#include <algorithm>

#include "core/retarget/rig_pose.hpp"
#include "core/retarget/rotations.hpp"
#include "core/smooth/motion_filter.hpp"

namespace sinew::inline core {
namespace {

Pose pose_between(const Pose& a, const Pose& b, double share) {
  Pose pose = a;
  pose.root_position += share * (b.root_position - a.root_position);
  for (JointIndex j = 0; j < pose.rotations.size(); ++j)
    pose.rotations[j] = a.rotations[j].slerp(share, b.rotations[j]);
  for (Shift& shift : pose.shifts) shift.by *= 1 - share;
  for (const Shift& shift : b.shifts) {
    auto own = std::ranges::lower_bound(pose.shifts, shift.joint, {}, &Shift::joint);
    if (own == pose.shifts.end() || own->joint != shift.joint)
      own = pose.shifts.insert(own, {shift.joint});
    own->by += share * shift.by;
  }
  return pose;
}

// Either list may be empty, for weights of 0.
std::vector<float> morphs_between(const std::vector<float>& a, const std::vector<float>& b,
                                  double share) {
  std::vector<float> weights = a;
  weights.resize(std::max(a.size(), b.size()));
  for (std::size_t m = 0; m < weights.size(); ++m)
    weights[m] += static_cast<float>(share) * ((m < b.size() ? b[m] : 0) - weights[m]);
  return weights;
}

}  // namespace

Motion resampled(Motion motion, double rate) {
  filter_for_rate(motion, rate);
  return interpolated(motion, rate);
}

Motion interpolated(const Motion& motion, double rate) {
  if (motion.frames.empty()) return sampled(motion, 0, 1, rate);
  const auto last = static_cast<double>(motion.frames.size() - 1);
  const double steps = std::max(std::round(last * rate / motion.rate), motion.is_cycle ? 1.0 : 0.0);
  return sampled(motion, static_cast<std::size_t>(steps) + 1,
                 motion.is_cycle ? last / steps : motion.rate / rate, rate);
}

Motion sampled(const Motion& motion, std::size_t count, double stride, double rate) {
  Motion result{motion.skeleton, rate,           {}, motion.start.resampled(motion.rate, rate),
                motion.morphs,   motion.is_cycle};
  const std::size_t last = motion.frames.size() - 1;
  for (std::size_t f = 0; f < count; ++f) {
    const double at = static_cast<double>(f) * stride;
    const std::size_t before = std::min(last, static_cast<std::size_t>(at));
    const std::size_t after = std::min(last, before + 1);
    const double share = at - static_cast<double>(before);
    PoseFrame& frame = result.frames.emplace_back(motion.frames[share < 0.5 ? before : after]);
    frame.stamp.index = static_cast<std::int64_t>(f);
    frame.pose = pose_between(motion.frames[before].pose, motion.frames[after].pose, share);
    frame.morphs = morphs_between(motion.frames[before].morphs, motion.frames[after].morphs, share);
  }
  return result;
}

Motion rooted_at_hips(const Motion& motion, const Character& character) {
  const Skeleton& whole = motion.skeleton;
  const JointIndex pelvis = pelvis_of(character);
  // A humanoid's part that does not hang from its leader is hung there.
  std::vector<JointIndex> parents(whole.size());
  std::ranges::transform(whole.joints, parents.begin(), &Joint::parent);
  std::vector<Vec3> offsets(whole.size());
  std::ranges::transform(whole.joints, offsets.begin(), &Joint::offset);
  if (!character.bones.empty()) {
    const Anatomy body(character);
    const std::vector<Drive> drives = drives_of(whole, body);
    for (JointIndex j = 0; j < whole.size(); ++j) {
      if (drives[j] != Drive::kMoves) continue;
      parents[j] = body.leader[j];
      offsets[j] = body.rest_offset[j];
    }
  }
  std::vector<JointIndex> kept{pelvis};
  Motion result{{{whole[pelvis]}}, motion.rate, {}, motion.start, motion.morphs};
  result.skeleton.joints[0].parent = kNoJoint;
  result.skeleton.joints[0].offset = whole.rest_position(pelvis);
  for (JointIndex i = 0; i < kept.size(); ++i) {
    for (JointIndex j = 0; j < whole.size(); ++j) {
      if (parents[j] != kept[i]) continue;
      kept.push_back(j);
      Joint& joint = result.skeleton.joints.emplace_back(whole[j]);
      joint.parent = i;
      joint.offset = offsets[j];
    }
  }

  std::vector<Rigid3> world;
  for (const PoseFrame& frame : motion.frames) {
    place_joints(whole, frame.pose, world);
    Pose pose{world[kept[0]].translation, {world[kept[0]].rotation}};
    for (JointIndex i = 1; i < kept.size(); ++i) {
      const JointIndex parent = kept[result.skeleton[i].parent];
      pose.rotations.push_back(world[parent].rotation.conjugate() * world[kept[i]].rotation);
    }
    result.frames.push_back({frame.stamp, std::move(pose), frame.feet});
    result.frames.back().morphs = frame.morphs;
  }
  return result;
}

}  // namespace sinew::inline core
