#include "core/retarget/shape/t_pose.hpp"

#include "core/retarget/rig_pose.hpp"
#include "core/retarget/rotations.hpp"

namespace sinew::inline core {
namespace {

// How far a bone may point from its line and be left alone.
struct TPoseSlack {
  double arm = 0;
  double leg = 0;
  double finger = 0;
  double thumb = 0;
};

// Knuckles and toes show the way of a hand or foot only roughly.
constexpr double kHandSlack = radians(20);
constexpr double kToeOutSlack = radians(12);
// An elbow that is bent this much at rest shows which way it folds.
constexpr double kTellingElbowBend = radians(15);

// `rotation`, and then the least that makes `bone` point along `line`.
Quat laid_along(const Quat& rotation, const Vec3& bone, const Vec3& line, double slack) {
  const Vec3 now = rotation * bone;
  return radians_apart(now, line) <= slack ? rotation : shortest_arc(now, line) * rotation;
}

// `rotation`, and then the roll about X that brings `vector` toward +Z.
Quat rolled_forward(const Quat& rotation, const Vec3& vector, double slack) {
  const Vec3 now = rotation * vector;
  const double roll = std::atan2(now.y(), now.z());
  return std::abs(roll) <= slack ? rotation : about(Vec3::UnitX(), roll) * rotation;
}

class Straightener {
 public:
  Straightener(const Skeleton& skeleton, const Anatomy& anatomy, const TPoseSlack& slack)
      : skeleton_(skeleton),
        anatomy_(anatomy),
        slack_(slack),
        rest_(rest_positions(skeleton)),
        world_(skeleton.size()) {}

  std::vector<Rigid3> straighten() {
    for (std::size_t side = 0; side < 2; ++side) {
      lay_leg(anatomy_.sides[side]);
      lay_arm(side);
      lay_hand(side);
      for (std::size_t finger = 0; finger < 5; ++finger) lay_finger(side, finger);
    }
    for (const JointIndex j : anatomy_.followers) rotation(j) = rotation(anatomy_.leader[j]);
    for (const JointIndex j : anatomy_.order) {
      world_[j].translation =
          j == anatomy_.hips() ? rest_[j] : world_[anatomy_.leader[j]] * anatomy_.rest_offset[j];
    }
    return std::move(world_);
  }

 private:
  Quat& rotation(JointIndex joint) { return world_[joint].rotation; }
  const Vec3& bone_to(JointIndex joint) const { return anatomy_.rest_offset[joint]; }

  // The foot was modelled flat on the floor, so it does not turn with the leg.
  void lay_leg(const Anatomy::Side& side) {
    const LimbJoints& leg = side.leg;
    rotation(leg.upper) =
        laid_along(Quat::Identity(), bone_to(leg.lower), -Vec3::UnitY(), slack_.leg);
    rotation(leg.lower) =
        laid_along(rotation(leg.upper), bone_to(leg.end), -Vec3::UnitY(), slack_.leg);
    if (side.toes == kNoJoint) return;
    const Vec3 foot = level_part(bone_to(side.toes));
    if (foot.z() > 0.1 * bone_to(leg.end).norm())
      rotation(leg.end) = laid_along(Quat::Identity(), foot, Vec3::UnitZ(), kToeOutSlack);
    rotation(side.toes) = rotation(leg.end);
  }

  void lay_arm(std::size_t side) {
    const LimbJoints& arm = anatomy_.sides[side].arm;
    Quat upper = laid_along(Quat::Identity(), bone_to(arm.lower), outward(side), slack_.arm);
    // A forearm that only droops says nothing about the hinge.
    if ((upper * bone_to(arm.end).normalized()).z() > std::sin(kTellingElbowBend))
      upper = rolled_forward(upper, bone_to(arm.end), 0);
    rotation(arm.upper) = upper;
    rotation(arm.lower) = laid_along(upper, bone_to(arm.end), outward(side), slack_.arm);
    for (const Anatomy::Twist& twist : anatomy_.sides[side].twists)
      rotation(twist.joint) = rotation(arm.lower);
  }

  void lay_hand(std::size_t index) {
    const Anatomy::Side& side = anatomy_.sides[index];
    std::vector<Vec3> knuckles;
    Vec3 along = Vec3::Zero();
    for (std::size_t finger = 1; finger < 5; ++finger) {
      if (side.fingers[finger][0] == kNoJoint) continue;
      along += knuckles.emplace_back(bone_to(side.fingers[finger][0]));
    }
    Quat& hand = rotation(side.arm.end) = rotation(side.arm.lower);
    if (knuckles.size() < 2) return;
    hand = laid_along(hand, along, outward(index), kHandSlack);
    const Vec3 across = knuckles.front() - knuckles.back();
    if (across.cross(along.normalized()).norm() > 0.02 * bone_to(side.arm.end).norm())
      hand = rolled_forward(hand, across, kHandSlack);
  }

  void lay_finger(std::size_t side, std::size_t index) {
    const Anatomy::Finger& finger = anatomy_.sides[side].fingers[index];
    std::optional<Vec3> line;
    if (index == 0) line = outward(side) + Vec3::UnitZ();
    for (std::size_t k = 0; k < finger.size(); ++k) {
      if (finger[k] == kNoJoint) continue;
      const bool last = k + 1 == finger.size() || finger[k + 1] == kNoJoint;
      const Vec3 bone = last ? skeleton_.bone(finger[k]) : bone_to(finger[k + 1]);
      const Quat& before = rotation(anatomy_.leader[finger[k]]);
      // The fingers keep their spread.
      if (!line) line = level_part(before * bone) + 0.01 * bone.norm() * outward(side);
      rotation(finger[k]) =
          laid_along(before, bone, *line, index == 0 ? slack_.thumb : slack_.finger);
    }
  }

  const Skeleton& skeleton_;
  const Anatomy& anatomy_;
  TPoseSlack slack_;
  std::vector<Vec3> rest_;
  std::vector<Rigid3> world_;
};

}  // namespace

Pose t_pose(const Character& character) {
  const Skeleton& skeleton = character.skeleton;
  const Anatomy anatomy(character);
  const TPoseSlack slack{radians(8), radians(18), radians(20), radians(40)};
  std::vector<Rigid3> world = Straightener(skeleton, anatomy, slack).straighten();
  const JointIndex ankle = anatomy.sides[0].leg.end;
  const double sunk = skeleton.rest_position(ankle).y() - world[ankle].translation.y();
  for (Rigid3& joint : world) joint.translation.y() += sunk;
  Pose pose = rest_pose(skeleton);
  drive_joints(skeleton, drives_of(skeleton, anatomy), world, pose);
  return pose;
}

std::vector<Rigid3> straight_pose(const Skeleton& skeleton, const Anatomy& anatomy) {
  return Straightener(skeleton, anatomy, {}).straighten();
}

}  // namespace sinew::inline core
