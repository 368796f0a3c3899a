#include "formats/calibration/rig_file.hpp"

#include <gmock/gmock.h>

#include "core/math/rotation.hpp"
#include "formats/file.hpp"
#include "tests/support/files.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

std::string camera_table(const std::string& key) {
  return "[" + key + R"(]
size = [ 1280.0, 720.0,]
matrix = [ [ 900, 0, 640,], [ 0, 910.0, 360,], [ 0, 0, 1,],]
distortions = [ -0.1, 0.01, 0.0, 0.0, 0.5,]
rotation = [ 0.0, 1.5707963267948966, 0.0,]
translation = [ 0.0, 0.0, 4.0,]
)";
}

class RigFile : public testing::Test {
 protected:
  Rig read(const std::string& text) const { return read_rig(scratch.write("rig.toml", text)); }

  std::string refusal(const std::string& from, const std::string& to) const {
    std::string text = camera_table("a") + "[metadata]\n";
    try {
      read(text.replace(text.find(from), from.size(), to));
    } catch (const FileError& error) {
      return error.what();
    }
    return "accepted";
  }

  Scratch scratch;
};

TEST_F(RigFile, AnotherProgramsFileIsReadInItsOwnOrderWithOpenCvsMeaning) {
  std::string farther = camera_table("cam_2");
  // Cameras in one place have not been posed.
  EXPECT_THROW(read(farther + camera_table("cam_10")), FileError);
  farther.replace(farther.find("4.0"), 3, "5.0");
  const Rig rig = read("\xEF\xBB\xBF" + farther + "\r\n" + camera_table("cam_10") +
                       "[metadata]\r\nadjusted = false");
  ASSERT_EQ(rig.cameras.size(), 2);
  EXPECT_EQ(rig.cameras[0].name, "cam_2");
  EXPECT_FALSE(rig.up);
  const Camera& camera = rig.cameras[1];
  EXPECT_LT((camera.position() - Vec3(4, 0, 0)).norm(), 1e-12);
  // At y = 0.25 the gain is 1 - 0.1 r^2 + 0.01 r^4 + 0.5 r^6.
  EXPECT_LT((camera.project({0, 1, 0}).value() - Vec2(640, 586.11478)).norm(), 1e-4);
}

TEST_F(RigFile, WhatIsWrittenReadsBack) {
  const Camera camera{"left \"ü\" \\\n",
                      {640, 480, {500.25, 1e3}, {320, 239.5}, {0.1, 1e-7, 0, 0, 0, 0, 0.2}},
                      {exp_rotation({0.1, -2, 0.3}), {1, 2, -3}},
                      scratch / "videos" / "a.avi"};
  const Camera fisheye{"right", {640, 480, {300, 300}, {320, 240}, {0.1}, true}, {}, "2"};
  write_rig(scratch / "rig.toml", {{camera, fisheye}, UpAxis::kMinusZ});
  EXPECT_THAT(contents(scratch / "rig.toml"), HasSubstr(R"(source = "videos/a.avi")"));
  const Rig rig = read_rig(scratch / "rig.toml");
  ASSERT_EQ(rig.cameras.size(), 2);
  EXPECT_EQ(rig.up, UpAxis::kMinusZ);
  EXPECT_EQ(rig.cameras[0].name, camera.name);
  EXPECT_EQ(rig.cameras[0].source, camera.source);
  EXPECT_EQ(rig.cameras[0].lens.focal, camera.lens.focal);
  EXPECT_EQ(rig.cameras[0].lens.distortion, camera.lens.distortion);
  EXPECT_LT((rig.cameras[0].position() - camera.position()).norm(), 1e-12);
  EXPECT_TRUE(rig.cameras[1].lens.fisheye);
  EXPECT_EQ(rig.cameras[1].source, "2");
}

TEST_F(RigFile, OnlyASourceThatIsAFileIsTakenFromTheRigsFolder) {
  const auto source = [&](const std::string& value) {
    return read(camera_table("a") + "source = " + value).cameras[0].source;
  };
  EXPECT_EQ(source("'a.avi'"), (scratch / "a.avi").string());
  EXPECT_EQ(source("3"), "3");
  EXPECT_EQ(source("'rtsp://camera/1'"), "rtsp://camera/1");
  EXPECT_EQ(source("'v4l2src ! appsink'"), "v4l2src ! appsink");
}

TEST_F(RigFile, AFaultIsNamedWithItsLine) {
  EXPECT_THAT(refusal("size", "size ="), HasSubstr("rig.toml: line 2: "));
  EXPECT_THAT(refusal("matrix", "matirx"), HasSubstr("line 1: [a] matrix is missing"));
  EXPECT_THAT(refusal("1280.0", "0"), HasSubstr("line 2: [a] size must be"));
  EXPECT_THAT(refusal("900, 0", "900, 5"), HasSubstr("line 3: [a] matrix must be"));
  EXPECT_THAT(refusal("-0.1, 0.01,", ""), HasSubstr("line 4: [a] distortions must be"));
  EXPECT_THAT(refusal("1.5707963267948966", "nan"), HasSubstr("line 5: [a] rotation must be"));
  EXPECT_THAT(refusal("4.0", "4000"), HasSubstr("metres, not millimetres"));
  EXPECT_THAT(refusal("[metadata]", "[metadata]\nup = 'sky'"), HasSubstr("up must be an axis"));
  EXPECT_THAT(refusal("[metadata]", "[metadata]\nversion = 2"), HasSubstr("reads version 1"));
  EXPECT_THAT(refusal(camera_table("a"), ""), HasSubstr("no rig file"));
}

TEST_F(RigFile, Pose2SimsOwnFileIsRead) {
  SKIP_WITHOUT_DATA();
  const Rig rig = read_rig(data_file("cameras/calibration-files/pose2sim-from-qualisys.toml"));
  ASSERT_EQ(rig.cameras.size(), 4);
  // Where the Qualisys calibration that it was made from has this camera.
  EXPECT_LT((rig.cameras[0].position() - Vec3(1.460232, -1.909159, 1.896506)).norm(), 1e-4);
  EXPECT_EQ(up_axis_of(rig), UpAxis::kPlusZ);
}

}  // namespace
}  // namespace sinew::test
