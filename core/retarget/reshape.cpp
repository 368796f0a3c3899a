#include "core/retarget/reshape.hpp"

#include <algorithm>

#include "core/curves/smoothing_spline.hpp"
#include "core/retarget/rig_pose.hpp"
#include "core/retarget/rotations.hpp"
#include "core/smooth/motion_filter.hpp"

namespace sinew::inline core {
namespace {

// Faster sway stays in the hips.
constexpr double kTravelCutoffHz = 1;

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

std::vector<Rigid3> travel_of(const Motion& motion, JointIndex hips) {
  const std::size_t count = motion.frames.size();
  std::vector<SmoothingSpline::Value> places(count);
  std::vector<SmoothingSpline::Value> headings(count);
  std::vector<double> weights(count);
  double heading = 0;
  for (std::size_t f = 0; f < count; ++f) {
    const Rigid3 pelvis = world_from_joint(motion.skeleton, motion.frames[f].pose, hips);
    const Quat& rotation = pelvis.rotation;
    // Upside down there is no heading.
    weights[f] = 1e-6 + square(square(rotation.w()) + square(rotation.y()));
    if (weights[f] > 0.05)
      heading += std::remainder(2 * std::atan2(rotation.y(), rotation.w()) - heading, 2 * kPi);
    places[f] << level_part(pelvis.translation), 0;
    headings[f] << heading, 0, 0, 0;
  }
  const double stiffness =
      SmoothingSpline::stiffness_for_cutoff(std::min(0.2, kTravelCutoffHz / motion.rate));
  SmoothingSpline turning;
  turning.prepare(weights, stiffness);
  turning.fit(headings);
  SmoothingSpline path;
  path.prepare(std::vector(count, 1.0), stiffness);
  path.fit(places);
  const Vec3 at_rest = level_part(motion.skeleton.rest_position(hips));
  std::vector<Rigid3> travel(count);
  for (std::size_t f = 0; f < count; ++f) {
    travel[f].rotation = about(Vec3::UnitY(), turning.at(static_cast<double>(f))[0]);
    travel[f].translation =
        path.at(static_cast<double>(f)).head<3>() - travel[f].rotation * at_rest;
  }
  return travel;
}

Motion resampled(Motion motion, double rate) {
  filter_for_rate(motion, rate);
  return interpolated(motion, rate);
}

Motion interpolated(const Motion& motion, double rate) {
  Motion result{
      motion.skeleton, rate, {}, motion.start.resampled(motion.rate, rate), motion.morphs};
  if (motion.frames.empty()) return result;
  const std::size_t last = motion.frames.size() - 1;
  const std::int64_t count = std::llround(static_cast<double>(last) * rate / motion.rate) + 1;
  for (std::int64_t f = 0; f < count; ++f) {
    const double at = static_cast<double>(f) * motion.rate / rate;
    const std::size_t before = std::min(last, static_cast<std::size_t>(at));
    const std::size_t after = std::min(last, before + 1);
    const double share = at - static_cast<double>(before);
    PoseFrame& frame = result.frames.emplace_back(motion.frames[share < 0.5 ? before : after]);
    frame.stamp.index = f;
    frame.pose = pose_between(motion.frames[before].pose, motion.frames[after].pose, share);
    frame.morphs = morphs_between(motion.frames[before].morphs, motion.frames[after].morphs, share);
  }
  return result;
}

JointIndex root_bone(const Character& character) {
  const Skeleton& skeleton = character.skeleton;
  const JointIndex hips = pelvis_of(character);
  const double low = 0.25 * skeleton.rest_position(hips).y();
  JointIndex joint = skeleton[hips].parent;
  while (joint != kNoJoint && joint > 0 && skeleton.rest_position(joint).y() > low)
    joint = skeleton[joint].parent;
  return joint;
}

void move_travel(Motion& motion, const Character& character, Travel travel) {
  const JointIndex root = root_bone(character);
  if (travel == Travel::kOnHips || (travel == Travel::kOnRoot && root == kNoJoint)) return;
  const Skeleton& skeleton = motion.skeleton;
  const JointIndex hips = pelvis_of(character);
  const std::vector<Rigid3> path = travel_of(motion, hips);
  std::vector<Rigid3> world;
  std::vector<Drive> drives;
  for (std::size_t f = 0; f < path.size(); ++f) {
    Pose& pose = motion.frames[f].pose;
    drives.assign(skeleton.size(), Drive::kRides);
    drives[hips] = Drive::kMoves;
    for (const Shift& shift : pose.shifts) drives[shift.joint] = Drive::kMoves;
    place_joints(skeleton, pose, world);
    if (root != kNoJoint) {
      drives[root] = Drive::kMoves;
      world[root] = path[f] * Rigid3{.translation = skeleton.rest_position(root)};
    }
    if (travel == Travel::kRemoved) {
      for (auto& joint : world) joint = path[f].inverse() * joint;
      if (root != kNoJoint) world[root] = {.translation = skeleton.rest_position(root)};
    }
    drive_joints(skeleton, drives, world, pose);
  }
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
