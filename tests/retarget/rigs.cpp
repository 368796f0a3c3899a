#include "tests/retarget/rigs.hpp"

#include <algorithm>

#include "core/humanoid/bone_names.hpp"
#include "core/math/statistics.hpp"
#include "core/retarget/rotations.hpp"
#include "core/retarget/shape/anatomy.hpp"
#include "core/retarget/shape/skin_points.hpp"
#include "formats/template_file.hpp"
#include "sim/performer.hpp"

namespace sinew::test {
namespace {

void sort_parents_first(Character& rig) {
  const std::vector<Joint> joints = std::exchange(rig.skeleton.joints, {});
  std::vector<JointIndex> now(joints.size());
  const std::function<void(JointIndex)> add_below = [&](JointIndex parent) {
    for (JointIndex j = 0; j < joints.size(); ++j) {
      if (joints[j].parent != parent) continue;
      now[j] = rig.skeleton.size();
      rig.skeleton.joints.push_back(joints[j]);
      if (parent != kNoJoint) rig.skeleton.joints.back().parent = now[parent];
      add_below(j);
    }
  };
  add_below(kNoJoint);
  for (auto& [name, joint] : rig.bones) joint = now[joint];
}

}  // namespace

Character plain_rig(double scale) {
  Character rig = named_character(scaled_template(human_skeleton(), scale));
  for (Joint& joint : rig.skeleton.joints) joint.name = "rig:" + joint.name;
  return rig;
}

JointIndex add_joint(Character& rig, const std::string& name, JointIndex parent,
                     const Vec3& offset) {
  rig.skeleton.joints.push_back({name, parent, offset});
  return rig.skeleton.size() - 1;
}

void hang_from(Character& rig, JointIndex joint, JointIndex parent) {
  Skeleton& skeleton = rig.skeleton;
  skeleton.joints[joint].offset = skeleton.rest_position(joint) - skeleton.rest_position(parent);
  skeleton.joints[joint].parent = parent;
  sort_parents_first(rig);
}

void insert_above(Character& rig, const std::string& bone, const std::string& name, double share) {
  const Joint below = rig.skeleton[rig.bones.at(bone)];
  hang_from(rig, rig.bones.at(bone), add_joint(rig, name, below.parent, share * below.offset));
}

void stretch(Character& rig, const std::vector<std::string>& joints, double factor) {
  const auto ankle = [&] { return rig.skeleton.rest_position(rig.bones.at("LeftFoot")).y(); };
  const double before = ankle();
  for (const std::string& joint : joints) {
    for (std::size_t side = 0; side < 2; ++side)
      rig.skeleton.joints[rig.bones.at(sided(side, joint))].offset *= factor;
  }
  rig.skeleton.joints[0].offset.y() += before - ankle();
}

Character with_root(Character rig) {
  insert_above(rig, "Hips", "root", 0);
  return rig;
}

Character in_a_pose(Character rig) {
  Pose pose = rest_pose(rig.skeleton);
  for (std::size_t side = 0; side < 2; ++side) {
    const auto rotation = [&](const char* bone, const Vec3& axis, double angle) {
      pose.rotations[rig.bones.at(sided(side, bone))] =
          about(axis, outward(side).x() * radians(angle));
    };
    rotation("Arm", Vec3::UnitZ(), -50);
    rotation("ForeArm", Vec3::UnitY(), -30);
    rotation("UpLeg", Vec3::UnitZ(), 8);
    rotation("Foot", Vec3::UnitZ(), -8);
  }
  const std::vector<Placement> world = forward_kinematics(rig.skeleton, pose);
  const JointIndex ankle = rig.bones.at("LeftFoot");
  rig.skeleton.joints[0].offset.y() +=
      rig.skeleton.rest_position(ankle).y() - world[ankle].position.y();
  for (JointIndex j = 1; j < world.size(); ++j)
    rig.skeleton.joints[j].offset = world[j].position - world[rig.skeleton[j].parent].position;
  return rig;
}

Character game_rig() {
  Character rig = with_root(plain_rig());
  insert_above(rig, "Spine1", "spine_a", 0.5);
  insert_above(rig, "Head", "neck_b", 0.5);
  insert_above(rig, "RightHand", "twist_r", 0.5);
  const auto bone = [&](std::size_t side, const char* name) {
    return rig.bones.at(sided(side, name));
  };
  add_joint(rig, "twist_l", bone(0, "ForeArm"), 0.5 * rig.skeleton[bone(0, "Hand")].offset);
  for (std::size_t side = 0; side < 2; ++side) {
    for (std::size_t finger = 0; finger < 5; ++finger) {
      JointIndex joint = bone(side, "Hand");
      for (std::size_t k = 0; k < 3; ++k) {
        const double across = k == 0 ? 0.04 - 0.02 * static_cast<double>(finger) : 0;
        const std::string name = finger_bone_name(side, finger, k);
        rig.bones[name] = joint = add_joint(
            rig, name, joint, (k == 0 ? 0.09 : 0.03) * outward(side) + Vec3(0, 0, across));
      }
    }
  }
  const auto control = [&](const char* name, JointIndex parent, JointIndex at) {
    return add_joint(rig, name, parent,
                     rig.skeleton.rest_position(at) - rig.skeleton.rest_position(parent));
  };
  const JointIndex feet = control("ik_foot_root", 0, 0);
  control("ik_foot_l", feet, bone(0, "Foot"));
  control("ik_foot_r", feet, bone(1, "Foot"));
  const JointIndex gun = control("ik_hand_gun", control("ik_hand_root", 0, 0), bone(1, "Hand"));
  control("ik_hand_l", gun, bone(0, "Hand"));
  control("ik_hand_r", gun, bone(1, "Hand"));
  add_joint(rig, "hair", rig.bones.at("Head"), {0, 0.1, -0.1});
  add_joint(rig, "jaw", rig.bones.at("Head"), {0, 0, 0.05});
  return rig;
}

const Motion& routine() {
  static const Motion motion = perform(human_skeleton(), 120, 1);
  return motion;
}

Motion standing(const std::function<void(Pose&)>& pose) {
  PoseFrame frame{.pose = rest_pose(human_skeleton())};
  frame.feet.fill({true, true, FootHold::kWhole});
  pose(frame.pose);
  return {human_skeleton(), 60, std::vector(10, frame)};
}

JointIndex figure_joint(const std::string& name) { return human_skeleton().index_of(name); }

Motion retarget_live(const Motion& motion, const Character& rig,
                     std::span<const PlacedProp> props) {
  Retargeter retargeter(motion.skeleton, rig, motion.rate);
  Motion shown{rig.skeleton, motion.rate, {}};
  for (const PoseFrame& frame : motion.frames)
    shown.frames.push_back(retargeter.retarget(frame, props));
  return shown;
}

Motion retarget_offline(const Motion& motion, const Character& rig) {
  return retarget_take({named_character(motion.skeleton), motion}, rig).motion;
}

Rigid3 placed(const Motion& motion, std::size_t frame, JointIndex joint) {
  return world_from_joint(motion.skeleton, motion.frames[frame].pose, joint);
}

double limb_error_degrees(const Motion& shown, const Character& rig) {
  std::vector<double> angles;
  for (const auto& [from, to] :
       {std::pair{"Arm", "ForeArm"}, {"ForeArm", "Hand"}, {"UpLeg", "Leg"}, {"Leg", "Foot"}}) {
    for (std::size_t f = 0; f < shown.frames.size(); f += 7) {
      const std::string a = sided(f % 2, from);
      const std::string b = sided(f % 2, to);
      const auto bone = [&](const Motion& motion, JointIndex start, JointIndex end) -> Vec3 {
        return placed(motion, f, end).translation - placed(motion, f, start).translation;
      };
      angles.push_back(degrees(radians_apart(bone(routine(), figure_joint(a), figure_joint(b)),
                                             bone(shown, rig.bones.at(a), rig.bones.at(b)))));
    }
  }
  return mean(angles);
}

double slide_m_s(const Motion& shown, const Character& rig) {
  std::vector<double> speeds;
  for (std::size_t side = 0; side < 2; ++side) {
    const JointIndex ankle = rig.bones.at(sided(side, "Foot"));
    const auto held = [&](std::size_t f) {
      return routine().frames[f].feet[side].hold == FootHold::kWhole;
    };
    for (std::size_t f = 3; f + 3 < shown.frames.size(); ++f) {
      if (!held(f - 3) || !held(f + 3)) continue;
      const Vec3 step =
          placed(shown, f, ankle).translation - placed(shown, f - 1, ankle).translation;
      speeds.push_back(level_part(step).norm() * shown.rate);
    }
  }
  return speeds.empty() ? 1e9 : mean(speeds);
}

std::vector<Vec3> skin_of(const Character& rig, const Pose& pose, const std::string& bone) {
  const std::vector<Placement> world = forward_kinematics(rig.skeleton, pose);
  const std::vector<Vec3> rest = rest_positions(rig.skeleton);
  std::vector<Vec3> points;
  for (const Skin::Vertex& vertex : rig.skin.vertices) {
    if (!rig.skeleton.is_below(heaviest_joint(vertex), rig.bones.at(bone))) continue;
    Vec3& point = points.emplace_back(Vec3::Zero());
    for (std::size_t i = 0; i < 4; ++i)
      point += vertex.weights[i] *
               (world[vertex.joints[i]] * (vertex.position - rest[vertex.joints[i]]));
  }
  return points;
}

}  // namespace sinew::test
