#include <gtest/gtest.h>

#include "core/math/rotation.hpp"
#include "formats/template_file.hpp"
#include "tests/pipeline/staged.hpp"

namespace sinew::test {
namespace {

TEST(OptionalJoint, NoneIsAddedToABodyThatIsRigidThere) {
  EXPECT_EQ(load(Staged("CMU", {}, 0.0005, 30).markers).performances.at(0).actor.skeleton.size(),
            21U);
}

TEST(OptionalJoint, AnUpperChestAndAForearmsTwistAreAddedWhereMarkersShowThem) {
  Actor actor = make_actor(built_in_marker_set("CMU"));
  Motion motion = perform(actor.skeleton, 30, 1);
  for (const auto& [name, axis, range, places] :
       {std::tuple{"Spine2", Vec3(Vec3::UnitX()), 0.35,
                   std::vector<Vec3>{{0.06, 0.1, -0.1}, {-0.06, 0.1, -0.1}, {0.05, 0.07, 0.1}}},
        {"LeftForeArmRoll",
         Vec3::UnitX(),
         0.9,
         {{0.02, 0.04, 0.02}, {0.02, 0.04, -0.02}, {0.05, 0.04, 0}}}}) {
    const auto& options = template_of(human_skeleton()).options;
    add_joints(actor, *std::ranges::find(options, name, [](const OptionalJoints& option) {
                 return option.joints[0].name;
               }));
    const JointIndex joint = actor.skeleton.index_of(name);
    for (const Vec3& place : places)
      actor.markers.push_back({"Q" + std::to_string(actor.markers.size()), joint, place});
    for (WornMarker& marker : actor.markers) {
      if (marker.bone != actor.skeleton[joint].parent ||
          marker.offset.y() < actor.skeleton[joint].offset.y() + 0.06)
        continue;
      marker = {marker.name, joint, marker.offset - actor.skeleton[joint].offset};
    }
    for (std::size_t f = 0; f < motion.frames.size(); ++f) {
      std::vector<Quat>& rotations = motion.frames[f].pose.rotations;
      rotations.insert(rotations.begin() + joint, about(axis, range * std::sin(0.07 * f)));
    }
  }
  actor.markers.push_back({"T12", actor.skeleton.index_of("Spine1"), {0, 0, -0.11}});
  motion.skeleton = actor.skeleton;
  const Performance found = load(record_markers(actor, motion, 0.0005, 1)).performances.at(0);
  EXPECT_TRUE(found.actor.skeleton.find("Spine2"));
  EXPECT_TRUE(found.actor.skeleton.find("LeftForeArmRoll"));
  EXPECT_FALSE(found.actor.skeleton.find("RightForeArmRoll"));
}

}  // namespace

}  // namespace sinew::test
