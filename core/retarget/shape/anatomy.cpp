#include "core/retarget/shape/anatomy.hpp"

#include <algorithm>
#include <span>
#include <stdexcept>

#include "core/humanoid/bone_names.hpp"
#include "core/math/capsule.hpp"
#include "core/text/letters.hpp"

namespace sinew::inline core {
namespace {

// A twist bone lies this near the forearm's axis, and a control bone this near its hand or foot.
// Both are shares of the limb's lower bone.
constexpr double kTwistOffAxis = 0.12;
constexpr double kControlOffJoint = 0.03;

class AnatomyBuilder {
 public:
  AnatomyBuilder(const Character& character, Anatomy& anatomy)
      : character_(character),
        skeleton_(character.skeleton),
        rest_(rest_positions(skeleton_)),
        out_(anatomy) {}

  void build() {
    out_.leader.assign(skeleton_.size(), kNoJoint);
    out_.rest_offset.assign(skeleton_.size(), Vec3::Zero());
    for (std::size_t side = 0; side < 2; ++side) {
      const auto bone = [&](std::string_view part) { return required(sided(side, part)); };
      out_.sides[side].arm = {bone("Arm"), bone("ForeArm"), bone("Hand")};
      out_.sides[side].leg = {bone("UpLeg"), bone("Leg"), bone("Foot")};
    }
    add_trunk();
    for (std::size_t side = 0; side < 2; ++side) add_limbs(side);
    for (Anatomy::Side& side : out_.sides) add_twists(side);
    add_followers();
  }

 private:
  JointIndex optional(const std::string& name) const {
    const auto found = character_.bones.find(name);
    return found == character_.bones.end() ? kNoJoint : found->second;
  }

  JointIndex required(const std::string& name) const {
    const JointIndex joint = optional(name);
    if (joint >= skeleton_.size()) throw std::invalid_argument("the rig has no bone for " + name);
    return joint;
  }

  // Gives the joint, or kNoJoint if it is absent or already a part.
  JointIndex hang(JointIndex joint, JointIndex leader) {
    if (joint == kNoJoint || out_.has(joint)) return kNoJoint;
    out_.leader[joint] = leader;
    out_.rest_offset[joint] = rest_[joint] - rest_[leader];
    out_.order.push_back(joint);
    return joint;
  }

  // The named bones from hips to head, with what the file has between them.
  std::vector<JointIndex> trunk_joints() const {
    std::vector<JointIndex> trunk{required("Hips")};
    const auto extend = [&](JointIndex joint) {
      if (joint == kNoJoint || std::ranges::count(trunk, joint) > 0) return;
      std::vector<JointIndex> path{joint};
      if (skeleton_.is_below(joint, trunk.back())) {
        while (skeleton_[path.back()].parent != trunk.back())
          path.push_back(skeleton_[path.back()].parent);
      }
      trunk.insert(trunk.end(), path.rbegin(), path.rend());
    };
    for (const std::string stem : {"Spine", "Neck"}) {
      extend(optional(stem));
      for (int number = 1; number <= 9; ++number) extend(optional(stem + std::to_string(number)));
    }
    extend(required("Head"));
    // A joint that carries the legs is part of the pelvis, whatever its name.
    std::erase_if(trunk, [&, hips = trunk[0]](JointIndex joint) {
      return joint != hips && skeleton_.is_below(out_.sides[0].leg.upper, joint);
    });
    return trunk;
  }

  void add_trunk() {
    const std::vector<JointIndex> trunk = trunk_joints();
    if (trunk.size() < 2) throw std::invalid_argument("the rig's head is part of its pelvis");
    std::size_t chest = trunk.size() - 2;
    while (chest > 0 && !skeleton_.is_below(out_.sides[0].arm.upper, trunk[chest])) --chest;
    if (chest == 0) {
      const auto neck = std::ranges::find(trunk.begin() + 1, trunk.end() - 1, optional("Neck"));
      chest = neck - trunk.begin() - 1;
    }
    out_.spine.assign(trunk.begin(), trunk.begin() + chest + 1);
    out_.neck.assign(trunk.begin() + chest, trunk.end());
    out_.order = {trunk[0]};
    for (std::size_t i = 1; i < trunk.size(); ++i) hang(trunk[i], trunk[i - 1]);
  }

  void add_limb(const LimbJoints& limb, JointIndex leader) {
    for (const JointIndex joint : {limb.upper, limb.lower, limb.end}) {
      const std::string& name = skeleton_[joint].name;
      if (hang(joint, leader) == kNoJoint) throw std::invalid_argument(name + " is two bones");
      if (joint != limb.upper && out_.rest_offset[joint].norm() < 1e-6)
        throw std::invalid_argument("the bone above " + name + " has no length");
      leader = joint;
    }
  }

  void add_limbs(std::size_t index) {
    Anatomy::Side& side = out_.sides[index];
    add_limb(side.leg, out_.hips());
    side.toes = hang(optional(sided(index, "ToeBase")), side.leg.end);
    side.clavicle = hang(optional(sided(index, "Shoulder")), out_.chest());
    add_limb(side.arm, side.clavicle == kNoJoint ? out_.chest() : side.clavicle);
    for (std::size_t finger = 0; finger < side.fingers.size(); ++finger) {
      JointIndex leader = side.arm.end;
      for (std::size_t k = 0; k < 3; ++k) {
        side.fingers[finger][k] = hang(optional(finger_bone_name(index, finger, k)), leader);
        if (side.fingers[finger][k] != kNoJoint) leader = side.fingers[finger][k];
      }
    }
  }

  void add_twists(Anatomy::Side& side) {
    const Vec3 forearm = out_.rest_offset[side.arm.end];
    for (JointIndex j = side.arm.lower + 1; j < skeleton_.size(); ++j) {
      const JointIndex parent = skeleton_[j].parent;
      if (out_.has(j) || (parent != side.arm.lower &&
                          std::ranges::count(side.twists, parent, &Anatomy::Twist::joint) == 0))
        continue;
      const Vec3 from_elbow = rest_[j] - rest_[side.arm.lower];
      const double along = from_elbow.dot(forearm) / forearm.squaredNorm();
      if (along < 0.1 || along > 1.05 ||
          (from_elbow - along * forearm).norm() > kTwistOffAxis * forearm.norm())
        continue;
      side.twists.push_back({hang(j, side.arm.lower), std::min(along, 1.0)});
    }
  }

  // The hand or foot that an IK control stands for.
  JointIndex controlled_by(JointIndex joint) const {
    const std::string name = lower_case(skeleton_[joint].name);
    if (name.ends_with("ik_hand_gun")) return out_.sides[1].arm.end;
    for (std::size_t index = 0; index < 2; ++index) {
      const Anatomy::Side& side = out_.sides[index];
      if (name.ends_with(index == 0 ? "ik_hand_l" : "ik_hand_r")) return side.arm.end;
      if (name.ends_with(index == 0 ? "ik_foot_l" : "ik_foot_r")) return side.leg.end;
      for (const JointIndex end : {side.arm.end, side.leg.end}) {
        if (name.find("ik") != std::string::npos &&
            (rest_[joint] - rest_[end]).norm() < kControlOffJoint * out_.rest_offset[end].norm())
          return end;
      }
    }
    return kNoJoint;
  }

  JointIndex nearest_part(JointIndex joint, std::span<const JointIndex> parts) const {
    const auto distance = [&](JointIndex part) {
      return Capsule{rest_[out_.leader[part]], rest_[part], 0}.distance(rest_[joint]);
    };
    return out_.leader[std::ranges::min(parts.subspan(1), {}, distance)];
  }

  void add_followers() {
    std::vector<bool> skinned(skeleton_.size());
    for (const Skin::Vertex& vertex : character_.skin.vertices) {
      for (std::size_t i = 0; i < 4; ++i) {
        if (vertex.weights[i] > 0) skinned[vertex.joints[i]] = true;
      }
    }
    const std::vector<JointIndex> parts = out_.order;
    std::vector<bool> carries_part(skeleton_.size());
    for (JointIndex j = skeleton_.size(); j-- > 1;) {
      if (carries_part[j] || out_.has(j)) carries_part[skeleton_[j].parent] = true;
    }
    std::vector<bool> moved(skeleton_.size());
    for (JointIndex j = 0; j < skeleton_.size(); ++j) {
      moved[j] = out_.has(j) || (j > 0 && moved[skeleton_[j].parent]);
      if (out_.has(j) || carries_part[j]) continue;
      if (const JointIndex end = controlled_by(j); end != kNoJoint) {
        out_.followers.push_back(hang(j, end));
        out_.rest_offset[j].setZero();
        moved[j] = true;
      } else if (skinned[j] && !moved[j]) {
        // Its skin would be left behind.
        out_.followers.push_back(hang(j, nearest_part(j, parts)));
        moved[j] = true;
      }
    }
  }

  const Character& character_;
  const Skeleton& skeleton_;
  std::vector<Vec3> rest_;
  Anatomy& out_;
};

}  // namespace

Anatomy::Anatomy(const Character& character) { AnatomyBuilder(character, *this).build(); }

JointIndex pelvis_of(const Character& character) {
  if (const auto hips = character.bones.find("Hips"); hips != character.bones.end())
    return hips->second;
  const Skeleton& skeleton = character.skeleton;
  std::vector<std::size_t> carried(skeleton.size(), 1);
  for (JointIndex j = skeleton.size(); j-- > 1;) carried[skeleton[j].parent] += carried[j];
  // Cameras and IK targets may hang beside it.
  JointIndex pelvis = 0;
  for (JointIndex j = 1; j < skeleton.size(); ++j) {
    const auto siblings = std::ranges::count(skeleton.joints, pelvis, &Joint::parent);
    const bool on_floor = skeleton.rest_position(pelvis).y() < 0.25 * skeleton.rest_position(j).y();
    if (skeleton[j].parent == pelvis && 2 * carried[j] >= carried[pelvis] - 1 &&
        (siblings == 1 || on_floor))
      pelvis = j;
  }
  return pelvis;
}

std::vector<JointIndex> ankles_of(const BoneMap& bones) {
  std::vector<JointIndex> ankles;
  for (std::size_t side = 0; side < kSides.size(); ++side) {
    if (const auto foot = bones.find(sided(side, "Foot")); foot != bones.end())
      ankles.push_back(foot->second);
  }
  return ankles;
}

Character named_character(const Skeleton& skeleton) {
  Character character{.skeleton = skeleton};
  for (JointIndex j = 0; j < skeleton.size(); ++j) character.bones.emplace(skeleton[j].name, j);
  return character;
}

std::vector<Vec3> rest_positions(const Skeleton& skeleton) {
  std::vector<Vec3> positions(skeleton.size(), skeleton[0].offset);
  for (JointIndex j = 1; j < skeleton.size(); ++j)
    positions[j] = positions[skeleton[j].parent] + skeleton[j].offset;
  return positions;
}

}  // namespace sinew::inline core
