#pragma once

#include <functional>
#include <string>

#include "core/contact/contact_finder.hpp"
#include "pipeline/offline/retarget_take.hpp"
#include "tests/support/namespaces.hpp"

// Rigs as riggers make them, each a change to a plain one, and measures of a motion on them.
namespace sinew::test {

// human_skeleton() under other names, so that it is no longer the same rig.
Character plain_rig(double scale = 1);

JointIndex add_joint(Character& rig, const std::string& name, JointIndex parent,
                     const Vec3& offset);
// A new joint that is `share` of the way from a bone's parent to it.
void insert_above(Character& rig, const std::string& bone, const std::string& name, double share);
// Keeps the joint's place, and its parent before it.
void hang_from(Character& rig, JointIndex joint, JointIndex parent);
// Lengthens the bones that end at these joints, on both sides, and keeps the feet on the floor.
void stretch(Character& rig, const std::vector<std::string>& joints, double factor);

Character with_root(Character rig);
Character in_a_pose(Character rig);
// A root, twist bones, five spine joints, two necks, fingers and Unreal's ik_ bones: 65 joints.
Character game_rig();

// The synthetic performer's routine, with its true contacts.
const Motion& routine();
// A figure that stands still in this pose for a moment.
Motion standing(const std::function<void(Pose&)>& pose);
JointIndex figure_joint(const std::string& name);

Motion retarget_live(const Motion& motion, const Character& rig,
                     std::span<const PlacedProp> props = {});
Motion retarget_offline(const Motion& motion, const Character& rig);

Rigid3 placed(const Motion& motion, std::size_t frame, JointIndex joint);

// Against routine(): the mean angle between its limbs' bones and the rig's, and the ankles' mean
// speed while its feet are held.
double limb_error_degrees(const Motion& shown, const Character& rig);
double slide_m_s(const Motion& shown, const Character& rig);

// The vertices that a bone and those below it weigh most on, as they are skinned in one frame.
std::vector<Vec3> skin_of(const Character& rig, const Pose& pose, const std::string& bone);

}  // namespace sinew::test
