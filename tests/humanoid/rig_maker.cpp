#include "tests/humanoid/rig_maker.hpp"

#include <algorithm>
#include <sstream>

#include "core/humanoid/bone_names.hpp"
#include "core/math/random.hpp"
#include "core/math/rotation.hpp"

namespace sinew::test {
namespace {

std::string replaced(std::string text, char mark, const std::string& with) {
  const std::size_t at = text.find(mark);
  return at == std::string::npos ? text : text.replace(at, 1, with);
}

class RigMaker {
 public:
  RigMaker(const Convention& convention, const RigOptions& options)
      : style_(convention), options_(options), random_(options.seed) {}

  Character make() {
    const JointIndex root = add("root", kNoJoint, Vec3::Zero(), false);
    const std::vector<JointIndex> trunk = add_trunk(root);
    const std::size_t neck = trunk.size() - 1 - style_.neck_joints;
    const std::size_t higher = style_.limbs_hang_higher ? 1 : 0;
    for (const std::size_t side : {options_.seed % 2, 1 - options_.seed % 2}) {
      side_ = side;
      if (options_.extras) add_extras(trunk[0], trunk[neck - 1], trunk.back());
      add_leg(options_.legs_under_root ? root : trunk[higher]);
      add_arm(trunk[neck - 1 + higher]);
    }
    if (options_.extras) add_strand("tail", trunk[0], {0, hip_, -0.1}, {0, -0.06, -0.1}, 6);
    return rig_;
  }

 private:
  double vary(double usual, double factor) {
    const double power = random_.uniform(-1, 1);
    return options_.seed == 0 ? usual : usual * std::pow(factor, power);
  }

  static std::vector<std::string> names(const std::string& list) {
    std::vector<std::string> found;
    std::istringstream text(list);
    for (std::string name; std::getline(text, name, ',');) found.push_back(name);
    return found;
  }

  // Places are given for the left side.
  JointIndex add(const std::string& name, JointIndex parent, Vec3 at, bool skinned = true) {
    if (side_ == 1) at.x() = -at.x();
    const JointIndex joint = rig_.skeleton.size();
    rig_.skeleton.joints.push_back({replaced(name, '#', style_.sides[side_]), parent,
                                    at - rig_.skeleton.rest_position(parent)});
    if (skinned) rig_.skin.vertices.push_back({at, {joint}, {1}});
    return joint;
  }

  void add_end(JointIndex joint, const Vec3& at) {
    if (style_.end_bones) add(rig_.skeleton[joint].name + "_End", joint, at, false);
  }

  std::vector<JointIndex> add_trunk(JointIndex root) {
    const std::vector<std::string> list = names(style_.trunk);
    const std::size_t neck = list.size() - 1 - style_.neck_joints;
    const double base = shoulder_ + 0.05;
    std::vector<JointIndex> trunk;
    for (std::size_t i = 0; i < list.size(); ++i) {
      const auto along = static_cast<double>(i) / static_cast<double>(neck);
      const double height = i <= neck
                                ? std::lerp(hip_ + 0.03, base, along)
                                : base + 0.1 * static_cast<double>(i - neck) / style_.neck_joints;
      trunk.push_back(
          add(list[i], i == 0 ? root : trunk.back(), {0, height, 0.02 * std::sin(5 * along)}));
    }
    rig_.skin.vertices.resize(rig_.skin.vertices.size() + 4, rig_.skin.vertices.back());
    add_end(trunk.back(), {0, base + 0.3, 0});
    rig_.bones = {
        {"Hips", trunk[0]}, {"Spine", trunk[1]}, {"Neck", trunk[neck]}, {"Head", trunk.back()}};
    return trunk;
  }

  // Returns the joint that the next bone hangs from.
  JointIndex add_long_bone(const char* bone, const std::string& name, JointIndex parent,
                           const Vec3& from, const Vec3& to) {
    const JointIndex joint = rig_.bones[sided(side_, bone)] = add(name, parent, from);
    if (!style_.twist_beside.empty())
      add(name + style_.twist_beside, joint, from + 0.6 * (to - from));
    return style_.twist_in_chain.empty()
               ? joint
               : add(name + style_.twist_in_chain, joint, (from + to) / 2);
  }

  void add_leg(JointIndex parent) {
    const std::vector<std::string> list = names(style_.leg);
    const Vec3 hip(hip_width_, hip_, 0);
    const Vec3 ankle(hip_width_ + 0.02, 0.08, -0.02);
    const Vec3 knee = hip + thigh_share_ * (ankle - hip) + Vec3(0, 0, 0.015);
    parent = add_long_bone("UpLeg", list[0], parent, hip, knee);
    parent = add_long_bone("Leg", list[1], parent, knee, ankle);
    const JointIndex foot = add(list[2], options_.feet_under_root ? 0 : parent, ankle);
    const JointIndex toes = add(list[3], foot, ankle + Vec3(0, -0.06, foot_));
    add_end(toes, ankle + Vec3(0, -0.06, 1.5 * foot_));
    rig_.bones[sided(side_, "Foot")] = foot;
    rig_.bones[sided(side_, "ToeBase")] = toes;
    if (options_.extras)
      add("ik_foot_#", add("ik_foot_root_#", 0, Vec3::Zero(), false), ankle, false);
  }

  void add_arm(JointIndex parent) {
    const std::vector<std::string> list = names(style_.arm);
    const Vec3 shoulder(shoulder_width_, shoulder_, 0);
    const Quat drop = about(Vec3::UnitZ(), -droop_);
    const Vec3 elbow = shoulder + drop * Vec3(arm_, 0, -0.01);
    const Vec3 wrist = elbow + drop * Vec3(forearm_, 0, 0.03);
    parent = rig_.bones[sided(side_, "Shoulder")] =
        add(list[0], parent, {0.03, shoulder_ + 0.01, 0.02});
    parent = add_long_bone("Arm", list[1], parent, shoulder, elbow);
    parent = add_long_bone("ForeArm", list[2], parent, elbow, wrist);
    const JointIndex hand = rig_.bones[sided(side_, "Hand")] = add(list[3], parent, wrist);
    for (std::size_t i = 0; i < 5 && options_.fingers; ++i) {
      add_finger((3 * i + options_.seed) % 5, hand, {drop, wrist});
    }
    if (options_.extras) add("weapon_#", hand, wrist + drop * Vec3(0.08, -0.03, 0), false);
  }

  void add_finger(std::size_t finger, JointIndex parent, const Rigid3& rig_from_hand) {
    const std::string name = names(style_.fingers)[finger];
    const std::array<Vec3, 5> knuckles{Vec3(0.025, -0.01, 0.025), Vec3(0.092, 0, 0.025),
                                       Vec3(0.095, 0, 0.003), Vec3(0.09, 0, -0.017),
                                       Vec3(0.08, 0, -0.036)};
    const Vec3 step = finger == 0 ? Vec3(0.028, -0.008, 0.022) : Vec3(0.03, -0.003, 0);
    if (finger > 0 && !style_.metacarpal.empty()) {
      parent = add(replaced(name, '%', style_.metacarpal), parent,
                   rig_from_hand * (0.35 * knuckles[finger]));
    }
    for (std::size_t i = 0; i < 3; ++i) {
      parent = rig_.bones[finger_bone_name(side_, finger, i)] =
          add(replaced(name, '%', std::to_string(i + 1)), parent,
              rig_from_hand * (knuckles[finger] + static_cast<double>(i) * step));
    }
    add_end(parent, rig_from_hand * (knuckles[finger] + 3 * step));
  }

  void add_strand(const std::string& name, JointIndex parent, Vec3 at, const Vec3& step,
                  int count) {
    for (int i = 0; i < count; ++i, at += step) parent = add(name + std::to_string(i), parent, at);
  }

  void add_extras(JointIndex hips, JointIndex chest, JointIndex head) {
    add_strand("hair_#_", head, {0.1, shoulder_ + 0.28, -0.05}, {0.03, -0.17, -0.02}, 5);
    add_strand("fringe_#_", head, {0.04, shoulder_ + 0.3, 0.08}, {0, -0.03, 0.01}, 3);
    add_strand("wing_#_", chest, {0.07, shoulder_ - 0.05, -0.1}, {0.2, 0.08, -0.14}, 4);
    add_strand("breast_#_", chest, {0.07, shoulder_ - 0.12, 0.05}, {0.01, 0, 0.05}, 2);
    for (const double z : {-0.1, 0.0, 0.1}) {
      add_strand("skirt_#_" + std::to_string(z), hips, {0.15 - std::abs(z) / 2, hip_, z},
                 {0.03, -0.22 * hip_, z / 4}, 4);
    }
  }

  const Convention& style_;
  RigOptions options_;
  Random random_;
  std::size_t side_ = 0;
  Character rig_;
  double hip_ = vary(0.9, 1.4);
  double shoulder_ = hip_ + vary(0.5, 1.3);
  double hip_width_ = vary(0.09, 1.4);
  double shoulder_width_ = vary(0.18, 1.3);
  double thigh_share_ = vary(0.5, 1.1);
  double foot_ = vary(0.13, 1.4);
  double arm_ = vary(0.29, 1.3);
  double forearm_ = arm_ * vary(0.9, 1.15);
  double droop_ = options_.seed % 3 == 0 ? 0 : vary(radians(35), 1.7);
};

}  // namespace

const std::vector<Convention>& conventions() {
  static const std::vector<Convention> all{
      {"HumanIK",
       {"Left", "Right"},
       "Hips,Spine,Spine1,Spine2,Spine3,Neck,Neck1,Head",
       "#Shoulder,#Arm,#ForeArm,#Hand",
       "#UpLeg,#Leg,#Foot,#ToeBase",
       "#HandThumb%,#HandIndex%,#HandMiddle%,#HandRing%,#HandPinky%",
       2,
       "Roll",
       "",
       "0"},
      {"Mixamo",
       {"mixamorig:Left", "mixamorig:Right"},
       "mixamorig:Hips,mixamorig:Spine,mixamorig:Spine1,mixamorig:Spine2,mixamorig:Neck,mixamorig:"
       "Head",
       "#Shoulder,#Arm,#ForeArm,#Hand",
       "#UpLeg,#Leg,#Foot,#ToeBase",
       "#HandThumb%,#HandIndex%,#HandMiddle%,#HandRing%,#HandPinky%",
       1,
       "",
       "",
       "",
       true},
      {"Unreal4",
       {"l", "r"},
       "pelvis,spine_01,spine_02,spine_03,neck_01,head",
       "clavicle_#,upperarm_#,lowerarm_#,hand_#",
       "thigh_#,calf_#,foot_#,ball_#",
       "thumb_0%_#,index_0%_#,middle_0%_#,ring_0%_#,pinky_0%_#",
       1,
       "",
       "_twist_01"},
      {"Unreal5",
       {"l", "r"},
       "pelvis,spine_01,spine_02,spine_03,spine_04,spine_05,neck_01,neck_02,head",
       "clavicle_#,upperarm_#,lowerarm_#,hand_#",
       "thigh_#,calf_#,foot_#,ball_#",
       "thumb_%_#,index_%_#,middle_%_#,ring_%_#,pinky_%_#",
       2,
       "",
       "_twist_01",
       "metacarpal"},
      {"VRoid",
       {"J_Bip_L_", "J_Bip_R_"},
       "J_Bip_C_Hips,J_Bip_C_Spine,J_Bip_C_Chest,J_Bip_C_UpperChest,J_Bip_C_Neck,J_Bip_C_Head",
       "#Shoulder,#UpperArm,#LowerArm,#Hand",
       "#UpperLeg,#LowerLeg,#Foot,#ToeBase",
       "#Thumb%,#Index%,#Middle%,#Ring%,#Little%"},
      {"Rigify",
       {"L", "R"},
       "DEF-spine,DEF-spine.001,DEF-spine.002,DEF-spine.003,DEF-spine.004,DEF-spine.005,DEF-spine."
       "006",
       "DEF-shoulder.#,DEF-upper_arm.#,DEF-forearm.#,DEF-hand.#",
       "DEF-thigh.#,DEF-shin.#,DEF-foot.#,DEF-toe.#",
       "DEF-thumb.0%.#,DEF-f_index.0%.#,DEF-f_middle.0%.#,DEF-f_ring.0%.#,DEF-f_pinky.0%.#",
       2,
       ".001",
       "",
       "palm"},
      {"Daz",
       {"l", "r"},
       "hip,abdomenLower,abdomenUpper,chestLower,chestUpper,neckLower,neckUpper,head",
       "#Collar,#ShldrBend,#ForearmBend,#Hand",
       "#ThighBend,#Shin,#Foot,#Toe",
       "#Thumb%,#Index%,#Mid%,#Ring%,#Pinky%",
       2,
       "Twist",
       "",
       "Carpal"},
      {"Biped",
       {"Bip01 L ", "Bip01 R "},
       "Bip01 Pelvis,Bip01 Spine,Bip01 Spine1,Bip01 Spine2,Bip01 Neck,Bip01 Head",
       "#Clavicle,#UpperArm,#Forearm,#Hand",
       "#Thigh,#Calf,#Foot,#Toe0",
       "#Finger0%,#Finger1%,#Finger2%,#Finger3%,#Finger4%",
       1,
       "",
       "",
       "",
       true,
       true},
      {"CharacterCreator",
       {"CC_Base_L_", "CC_Base_R_"},
       "CC_Base_Hip,CC_Base_Waist,CC_Base_Spine01,CC_Base_Spine02,CC_Base_NeckTwist01,"
       "CC_Base_NeckTwist02,CC_Base_Head",
       "#Clavicle,#Upperarm,#Forearm,#Hand",
       "#Thigh,#Calf,#Foot,#ToeBase",
       "#Thumb%,#Index%,#Mid%,#Ring%,#Pinky%",
       2,
       "",
       "Twist01"},
      {"Unity",
       {"Left", "Right"},
       "Hips,Spine,Chest,Neck,Head",
       "#Shoulder,#UpperArm,#LowerArm,#Hand",
       "#UpperLeg,#LowerLeg,#Foot,#Toes",
       "#Thumb%,#Index%,#Middle%,#Ring%,#Little%"},
      {"Asf",
       {"l", "r"},
       "hip,lowerback,upperback,thorax,lowerneck,upperneck,head",
       "#clavicle,#humerus,#radius,#wrist",
       "#femur,#tibia,#foot,#toes",
       "#thumb%,#index%,#middle%,#ring%,#pinky%",
       2},
      {"Misspelt",
       {"Left", "Rigth"},
       "Pelvs,Spien,Chset,Neck,Head",
       "#Sholder,#Uperarm,#Forarm,#Hand",
       "#Tigh,#Shin,#Ankel,#Toe",
       "#Thumb%,#Idnex%,#Midle%,#Ring%,#RingPinky%"},
  };
  return all;
}

Character make_rig(const Convention& convention, const RigOptions& options) {
  return RigMaker(convention, options).make();
}

Character without_names(Character rig) {
  for (JointIndex j = 0; j < rig.skeleton.size(); ++j) {
    rig.skeleton.joints[j].name = "node_" + std::to_string(j);
  }
  return rig;
}

Character transformed(Character rig, const Mat3& linear) {
  for (Joint& joint : rig.skeleton.joints) {
    joint.offset = linear * joint.offset;
    if (joint.tip) joint.tip = linear * *joint.tip;
  }
  for (Skin::Vertex& vertex : rig.skin.vertices) vertex.position = linear * vertex.position;
  return rig;
}

}  // namespace sinew::test
