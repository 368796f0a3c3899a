#pragma once

#include "core/ik/two_bone_ik.hpp"
#include "core/retarget/rotations.hpp"
#include "core/retarget/shape/anatomy.hpp"
#include "formats/template_file.hpp"
#include "tests/retarget/rigs.hpp"

namespace sinew::test {

inline Vec3 bone_at(const Motion& motion, const Character& rig, const std::string& bone,
                    std::size_t f = 9) {
  return placed(motion, f, rig.bones.at(bone)).translation;
}

inline double lowest_of(const std::vector<Vec3>& points) {
  return std::ranges::min(points, {}, [](const Vec3& point) { return point.y(); }).y();
}

inline void reach_both(Pose& pose, const char* joint, const Vec3& left_target, const Vec3& bend) {
  for (std::size_t side = 0; side < 2; ++side) {
    const Vec3 mirror(outward(side).x(), 1, 1);
    reach(human_skeleton(), figure_joint(sided(side, joint)), left_target.cwiseProduct(mirror),
          bend.cwiseProduct(mirror), pose);
  }
}

inline void rotation_in_world(Pose& pose, const std::string& bone, const Quat& rotation) {
  const JointIndex joint = figure_joint(bone);
  pose.rotations[joint] = world_from_joint(human_skeleton(), pose, human_skeleton()[joint].parent)
                              .rotation.conjugate() *
                          rotation;
}

inline void point_hands_forward(Pose& pose) {
  for (std::size_t side = 0; side < 2; ++side)
    rotation_in_world(pose, sided(side, "Hand"), shortest_arc(outward(side), Vec3::UnitZ()));
}

inline void level_feet(Pose& pose) {
  for (const char* foot : {"LeftFoot", "RightFoot"})
    rotation_in_world(pose, foot, Quat::Identity());
}

// Half a second of a pose, with the feet in the air unless they are `planted`.
inline Motion holding_pose(const std::function<void(Pose&)>& pose, bool planted = true) {
  Motion motion = standing(pose);
  if (!planted) motion.frames[0].feet = {};
  motion.frames.assign(40, PoseFrame(motion.frames[0]));
  return motion;
}

inline void on_all_fours(Pose& pose) {
  pose.root_position = {0, 0.485, -0.25};
  pose.rotations[0] = about(Vec3::UnitX(), radians(85));
  for (std::size_t side = 0; side < 2; ++side) {
    rotation_in_world(pose, sided(side, "UpLeg"), Quat::Identity());
    rotation_in_world(pose, sided(side, "Leg"), about(Vec3::UnitX(), radians(95)));
    rotation_in_world(pose, sided(side, "Foot"), about(Vec3::UnitX(), radians(145)));
  }
  reach_both(pose, "Arm", {0.2, 0.025, 0.25}, -Vec3::UnitZ());
  point_hands_forward(pose);
}

inline void on_the_back(Pose& pose) {
  pose.root_position = {0, 0.105, 0};
  pose.rotations[0] = about(Vec3::UnitX(), radians(-90));
}

// On a seat 0.43 m high, with the hands on the thighs.
inline void seated(Pose& pose) {
  pose.root_position = {0, 0.545, -0.42};
  reach_both(pose, "UpLeg", {0.12, 0.075, 0}, Vec3::UnitZ());
  level_feet(pose);
  reach_both(pose, "Arm", {0.11, 0.575, -0.2}, {1, 0, -1});
  point_hands_forward(pose);
}

inline void hands_ahead(Pose& pose) {
  reach_both(pose, "Arm", {0.15, 1.25, 0.35}, {1, -1, 0});
  point_hands_forward(pose);
}

// Faces one with hands_ahead(), and takes both hands.
inline void as_partner(Pose& pose) {
  hands_ahead(pose);
  pose.rotations[0] = about(Vec3::UnitY(), kPi);
  pose.root_position.z() = 0.92;
}

// A bar through the palms of hands_ahead().
inline void add_bar(SourceMotion& source) {
  source.props.push_back({{.joints = {{.name = "bar"}}},
                          source.motion.rate,
                          std::vector(source.motion.frames.size(),
                                      PoseFrame{.pose = {{0, 1.22, 0.43}, {Quat::Identity()}}})});
  source.prop_markers.push_back({{-0.5, 0, 0}, {0.5, 0, 0}, {0.5, 0.1, 0}});
}

inline SourceMotion source_of(const Motion& motion) {
  return {named_character(motion.skeleton), motion};
}

}  // namespace sinew::test
