#include "formats/bvh/bvh.hpp"

#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "formats/template_file.hpp"
#include "tests/formats/file_checks.hpp"
#include "tests/support/files.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

const std::string kBvh = R"(HIERARCHY
ROOT Hips
{
  OFFSET 5 5 5
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Left Arm
  {
    OFFSET 0 10 0
    CHANNELS 3 Xrotation Yrotation Zrotation
    End Site
    {
      OFFSET 20 0 0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.0083333
0 100 0 0 0 0 90 90 0
1 2 3 90 90 0 0 0 0
)";

Motion read_bvh_text(const std::string& text) { return read_bvh(Scratch().write("a.bvh", text)); }
std::string bvh_refusal(const std::string& text) {
  return refusal([](const auto& file) { return read_bvh(file); }, Scratch().write("a.bvh", text));
}

TEST(Bvh, TurnsEachJointInItsOwnChannelOrderInEveryDialect) {
  const MarkerTake expected{
      120,
      {1},
      {"Hips", "Left Arm", "Left Arm_End"},
      2,
      {Vec3(0, 1, 0), Vec3(0, 1.1, 0), Vec3(0, 1.3, 0), Vec3(0.01, 0.02, 0.03),
       Vec3(0.01, 0.02, 0.13), Vec3(0.01, 0.22, 0.13)}};
  const std::string six_channels =
      replaced(replaced(replaced(kBvh, "3 Xrotation", "6 Xposition Yposition Zposition Xrotation"),
                        "0 0 0 90 90", "0 0 0 @ 90 90"),
               "3 90 90 0", "3 90 90 0 @");
  for (const std::string& text : {
           kBvh,
           replaced(kBvh, "\n", "\r"),
           replaced(kBvh, "\n", " \r\n\r\n"),
           "\xEF\xBB\xBF" + kBvh,
           replaced(replaced(kBvh, "OFFSET", "offset"), "rotation", "ROTATION"),
           replaced(replaced(kBvh, "Hips\n", "Hips "), "End Site", "End site Hand"),
           replaced(kBvh, "Frames: ", "Frames:"),
           replaced(kBvh, "MOTION", "ROOT Prop { OFFSET 0 0 0 CHANNELS 0 }\nMOTION"),
           replaced(six_channels, "@", "0 0 0"),
           replaced(replaced(six_channels, "OFFSET 0 10 0", "OFFSET 0 7 0"), "@", "0 10 0"),
       }) {
    const MarkerTake paths = joint_paths(read_bvh_text(text));
    EXPECT_EQ(paths.rate, 120) << text;
    EXPECT_EQ(paths.names, expected.names) << text;
    EXPECT_LT(largest_difference(paths, expected), 1e-12) << text;
  }
}

TEST(Bvh, KeepsSlidesScalesAndEveryRootAlsoWhenWrittenAgain) {
  const Motion motion = read_bvh_text(R"(HIERARCHY
ROOT Floor { OFFSET 0 0 0 CHANNELS 1 Yrotation
  JOINT Hips { OFFSET 0 90 0 CHANNELS 2 Xposition Yscale
    JOINT Head { OFFSET 0 50 0 CHANNELS 0 End Site { OFFSET 10 0 0 } } } }
ROOT Ball { OFFSET 0 0 0 CHANNELS 1 Zposition End Site { OFFSET 0 -5 0 } }
MOTION
Frames: 2
Frame Time: 0.01
0 10 1 0
90 135 2 70
)");
  const Scratch scratch;
  write_bvh(scratch / "a.bvh", motion);
  for (const Motion& each : {motion, read_bvh(scratch / "a.bvh")}) {
    for (const auto& [name, place] : {std::pair{"Hips", Vec3(0, 0.9, -1.35)},
                                      {"Head", Vec3(0, 1.9, -1.35)},
                                      {"Ball", Vec3(0, 0, 0.7)}}) {
      const Rigid3 joint =
          world_from_joint(each.skeleton, each.frames[1].pose, each.skeleton.index_of(name));
      EXPECT_LT((joint.translation - place).norm(), 1e-6) << name;
    }
  }
}

TEST(Bvh, ATPoseBeforeTheMotionIsReplacedAndAFastStartIsNot) {
  const Skeleton& figure = human_skeleton();
  const JointIndex arm = figure.index_of("LeftArm");
  const auto first_angle = [&](double second, double step, int last = 20) {
    Motion motion{figure, 120, std::vector<PoseFrame>(20, {.pose = rest_pose(figure)})};
    for (int f = 1; f < 20; ++f)
      motion.frames[f].pose.rotations[arm] =
          about(Vec3::UnitZ(), second + step * (std::min(f, last) - 1));
    const Scratch scratch;
    write_bvh(scratch / "a.bvh", motion);
    const Motion read = read_bvh(scratch / "a.bvh");
    EXPECT_EQ(read.frames.size(), 20);
    return log_rotation(read.frames[0].pose.rotations[arm]).z();
  };
  EXPECT_NEAR(first_angle(-1.3, 0.01), -1.3, 1e-6);
  EXPECT_NEAR(first_angle(-0.4, -0.3, 4), -1.3, 1e-6);
  EXPECT_NEAR(first_angle(-0.3, -0.3), 0, 1e-6);
  EXPECT_NEAR(first_angle(-0.02, 0), 0, 1e-6);
}

TEST(Bvh, NamesTheLineAndTheCause) {
  EXPECT_THAT(bvh_refusal("PathFileType\n"), HasSubstr("not a BVH file"));
  EXPECT_THAT(bvh_refusal(kBvh.substr(0, 90)), HasSubstr("line 5"));
  EXPECT_THAT(bvh_refusal(replaced(kBvh, "Frames: 2", "Frames: 9")), HasSubstr("2 of 9 frames"));
  EXPECT_THAT(bvh_refusal(kBvh.substr(0, kBvh.size() - 5)), HasSubstr("1 of 2 frames"));
  EXPECT_THAT(bvh_refusal(replaced(kBvh, "1 2 3", "1 2")),
              HasSubstr("line 20: the frame has 8 values"));
  EXPECT_THAT(bvh_refusal(replaced(kBvh, "1 2 3", "1 nan 3")), HasSubstr("value 2 is \"nan\""));
  EXPECT_THAT(bvh_refusal(replaced(kBvh, "Zposition", "Wposition")),
              HasSubstr("line 5: expected a channel"));
  EXPECT_THAT(bvh_refusal(replaced(kBvh, "0.0083333", "0")), HasSubstr("frame rate"));
  std::string deep = "HIERARCHY\nROOT a {\n";
  for (int i = 0; i < 5000; ++i) deep += "JOINT a {\n";
  EXPECT_THAT(bvh_refusal(deep), HasSubstr("over the limit"));
}

TEST(Bvh, WritingMovesNoJointByAHundredthOfAMillimetre) {
  Random random(2);
  Motion motion{human_skeleton(), 59.94, std::vector<PoseFrame>(50)};
  for (PoseFrame& frame : motion.frames) {
    frame.pose = {random.normal3(5), std::vector<Quat>(motion.skeleton.size())};
    for (Quat& rotation : frame.pose.rotations) rotation = random.rotation();
  }
  const Scratch scratch;
  write_bvh(scratch / "a.bvh", motion);
  const Motion read = read_bvh(scratch / "a.bvh");
  EXPECT_EQ(read.rate, 60000.0 / 1001);
  EXPECT_LT(largest_difference(joint_paths(read), joint_paths(motion)), 1e-5);
}

TEST(Bvh, WritesDepthFirstWithATipOnEveryLeafAndAnglesThatDoNotWrap) {
  Motion motion{{{{"Root", kNoJoint, {0, 1, 0}},
                  {"A", 0, {0.1, 0, 0}},
                  {"B", 0, {0, 0.2, 0}},
                  {"A2", 1, {0, 0, 0.3}}}},
                50,
                {}};
  for (const double angle : {80, 170, 260}) {
    Pose pose = rest_pose(motion.skeleton);
    pose.rotations[3] = about(Vec3::UnitY(), radians(angle));
    motion.frames.push_back({.pose = pose});
  }
  const Scratch scratch;
  write_bvh(scratch / "a.bvh", motion);
  EXPECT_THAT(joint_paths(read_bvh(scratch / "a.bvh")).names,
              testing::ElementsAre("Root", "A", "A2", "A2_End", "B", "B_End"));
  const std::string text = contents(scratch / "a.bvh");
  EXPECT_THAT(text, testing::StartsWith("HIERARCHY\nROOT Root\n{\n\tOFFSET 0 0 0\n"));
  EXPECT_THAT(text, testing::EndsWith("\n0 100 0 0 0 0 0 0 0 0 0 260 0 0 0\n"));
}

TEST(Bvh, APoseThatIsNotFiniteLeavesNoFile) {
  Motion motion{human_skeleton(), 50, {{.pose = rest_pose(human_skeleton())}}};
  motion.frames[0].pose.root_position.x() = std::nan("");
  const Scratch scratch;
  EXPECT_THROW(write_bvh(scratch / "a.bvh", motion), FileError);
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

}  // namespace
}  // namespace sinew::test
