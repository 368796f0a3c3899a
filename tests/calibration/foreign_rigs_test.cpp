#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/math/rotation.hpp"
#include "formats/calibration/radial_model.hpp"
#include "formats/calibration/rig_file.hpp"
#include "formats/file.hpp"
#include "tests/support/files.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

class ForeignRig : public testing::Test {
 protected:
  Rig read(const std::string& name, const std::string& text,
           RigNeeds needs = RigNeeds::kPoses) const {
    return read_rig(scratch.write(name, text), needs);
  }

  std::string refusal(const std::string& name, const std::string& text) const {
    try {
      read(name, text);
    } catch (const FileError& error) {
      return error.what();
    }
    return "it was read";
  }

  Scratch scratch;
};

constexpr const char* kRosLens = R"(image_width: 640
image_height: 480
camera_name: door
camera_matrix: {rows: 3, cols: 3, data: [500, 0, 320, 0, 501, 240, 0, 0, 1]}
distortion_model: equidistant
distortion_coefficients: {rows: 1, cols: 4, data: [0.1, 0.2, 0.3, 0.4]}
)";

TEST_F(ForeignRig, OfRosIsALensWithoutAPose) {
  const Camera camera = read("a.yaml", kRosLens, RigNeeds::kLenses).cameras.at(0);
  EXPECT_EQ(camera.name, "door");
  EXPECT_TRUE(camera.lens.fisheye);
  EXPECT_EQ(camera.lens.focal, Vec2(500, 501));
  EXPECT_EQ(camera.lens.distortion[3], 0.4);
  EXPECT_THAT(refusal("a.yaml", kRosLens), HasSubstr("it holds no poses"));
}

TEST_F(ForeignRig, OfEasyMocapIsReadFromBothItsFiles) {
  scratch.write("extri.yml", "%YAML:1.0\n---\nnames: [\"01\"]\nR_01: [0, 0, 1]\nT_01: [1, 2, 3]\n");
  const Rig rig =
      read("intri.yml",
           "\xEF\xBB\xBF%YAML:1.0\r\n---\r\nnames:\r\n  - \"01\"\r\nH_01: 720\r\nW_01: 1280\r\n"
           "K_01: !!opencv-matrix\r\n  rows: 3\r\n  cols: 3\r\n  dt: d\r\n"
           "  data: [900., 0., 640., 0., 900., 360., 0., 0., 1.]\r\n"
           "dist_01: [0.1, 0, 0, 0, 0]\r\n");
  EXPECT_EQ(rig.cameras.at(0).lens.width, 1280);
  EXPECT_EQ(rig.cameras[0].camera_from_world.translation, Vec3(1, 2, 3));
  EXPECT_NEAR(log_rotation(rig.cameras[0].camera_from_world.rotation).z(), 1, 1e-12);
}

TEST_F(ForeignRig, OfAStereoPairHasTheFirstCameraAtTheOrigin) {
  const Rig rig = read("pair.xml", R"(<?xml version="1.0"?><opencv_storage>
    <imageSize>640 480</imageSize>
    <M1><data>500 0 320 0 500 240 0 0 1</data></M1><D1><data>0 0 0 0 0</data></D1>
    <M2><data>510 0 320
      0 510 240 0 0 1</data></M2><D2><data>-0.1 0 0 0 0</data></D2>
    <R><data>0 -1 0 1 0 0 0 0 1</data></R><T><data>0.2 0 0</data></T></opencv_storage>)");
  EXPECT_EQ(rig.cameras.at(0).position(), Vec3::Zero());
  EXPECT_LT((rig.cameras.at(1).position() - Vec3(0, 0.2, 0)).norm(), 1e-12);
  EXPECT_EQ(rig.cameras[1].lens.focal.x(), 510);
}

TEST_F(ForeignRig, OfCaliscopeMayBeUnposedAndIgnoreCameras) {
  const std::string text = R"([cameras.0]
size = [640, 480]
matrix = [[500, 0, 320], [0, 500, 240], [0, 0, 1]]
distortions = [0, 0, 0, 0, 0]
rotation = "null"
translation = "null"
[cameras.1]
ignore = true
)";
  const Rig rig = read("camera_array.toml", text, RigNeeds::kLenses);
  ASSERT_EQ(rig.cameras.size(), 1);
  EXPECT_EQ(rig.cameras[0].name, "cam_0");
  EXPECT_THAT(refusal("camera_array.toml", text), HasSubstr("[cam_0] rotation is missing"));
}

TEST_F(ForeignRig, ThatIsBrokenIsRefusedWithItsLine) {
  EXPECT_THAT(refusal("a.yml", "a: 1\nb: [1,\n"), HasSubstr("a.yml: line 3: "));
  EXPECT_THAT(refusal("a.yml", "T: [0, 0, 0]\nK: [1, 2, x]\n"), HasSubstr("line 2: K must be"));
  EXPECT_THAT(refusal("a.yml", "a: &a [*a, *a, *a]\n"), HasSubstr("it has no camera_matrix"));
  EXPECT_THAT(refusal("a.xcp", "<Cameras>\n<Camera>"), HasSubstr("line 2: it is not whole XML"));
  EXPECT_THAT(refusal("a.xcp", "<Cameras/>"), HasSubstr("it holds no calibrated camera"));
  EXPECT_THAT(refusal("a.qca.txt", "<Cameras/>"), HasSubstr("not a Qualisys calibration"));
  EXPECT_THAT(refusal("a.QCA.txt", "<calibration><cameras>\n<camera/></cameras></calibration>"),
              HasSubstr("line 2: <camera> has no <fov_video>"));
}

// How far from each pixel out to the corner the lens puts that pixel's true ray, at worst.
double worst_residual_px(const Lens& lens, const std::function<double(double)>& ideal_of_radius) {
  double worst = 0;
  for (int step = 1; step <= 20000; ++step) {
    const double radius = corner_radius(lens) * lens.focal.x() * step / 20000;
    const double ideal = ideal_of_radius(radius);
    const Vec2 pixel = lens.centre + Vec2(radius, 0);
    worst = std::max({worst, (lens.to_pixel({ideal, 0}) - pixel).norm(),
                      std::abs(lens.to_ideal(pixel).x() - ideal) * lens.focal.x()});
  }
  return worst;
}

TEST_F(ForeignRig, ViconLensesAreRightOutToTheirCorners) {
  for (const double w1 : {1e-7, 2e-7, 2.5e-7, 3e-7}) {
    for (const double w3 : {0.0, 4e-20, 8e-20}) {
      const Rig rig =
          read("a.xcp", fmt::format(R"(<Cameras><Camera DEVICEID="1" PIXEL_ASPECT_RATIO="1"
SENSOR_SIZE="1920 1080"><KeyFrames><KeyFrame FOCAL_LENGTH="1300" ORIENTATION="0 0 0 1"
POSITION="0 0 0" PRINCIPAL_POINT="950 530" VICON_RADIAL2="Vicon3Parameter 950 530 {} 6e-14 {}"/>
</KeyFrames></Camera></Cameras>)",
                                    w1, w3));
      const auto ideal = [&](double r) {
        return r * (1 + w1 * r * r + 6e-14 * std::pow(r, 4) + w3 * std::pow(r, 6)) / 1300;
      };
      EXPECT_LT(worst_residual_px(rig.cameras[0].lens, ideal), 1) << w1 << " " << w3;
    }
  }
}

TEST_F(ForeignRig, AStoredPoleIsTakenOutAndAFoldIsMeasured) {
  // (1 - 0.1 s)(1 - 4.00001 s) / (1 - 4 s), with s the squared radius: a pole at 0.5.
  const Lens poled{1920, 1080, {1300, 1300}, {960, 540}, {-4.10001, 0.400001, 0, 0, 0, -4}};
  write_rig(scratch / "rig.toml", {{{"a", poled}}});
  const Lens mended = read_rig(scratch / "rig.toml").cameras[0].lens;
  Lens plain = poled;
  plain.distortion = {-0.1};
  const auto ideal = [&](double r) { return plain.to_ideal(plain.centre + Vec2(r, 0)).x(); };
  EXPECT_GT(worst_residual_px(poled, ideal), 5);
  EXPECT_LT(worst_residual_px(mended, ideal), 0.05);
  EXPECT_EQ(share_beyond_fold(mended), 0);
  // r - r^3 / 3 turns back at 2/3, which here is the circle that touches the image's sides.
  const Lens folded{1000, 1000, {750, 750}, {499.5, 499.5}, {-1.0 / 3}};
  EXPECT_NEAR(share_beyond_fold(folded), 1 - kPi / 4, 0.03);
}

class RealForeignRig : public testing::Test {
 protected:
  void SetUp() override { SKIP_WITHOUT_DATA(); }

  static Rig read(const std::string& name) {
    return read_rig(data_file("cameras/calibration-files/" + name), RigNeeds::kSizes);
  }
};

TEST_F(RealForeignRig, OfQualisysIsPose2SimsWithItsDistortionUndivided) {
  const Rig rig = read("qualisys.qca.txt");
  const Rig converted = read("pose2sim-from-qualisys.toml");
  ASSERT_EQ(rig.cameras.size(), 4);
  for (std::size_t i = 0; i < 4; ++i) {
    const Camera& camera = rig.cameras[i];
    const Camera& other = converted.cameras[i];
    EXPECT_LT((camera.position() - other.position()).norm(), 1e-6);
    EXPECT_LT(camera.camera_from_world.rotation.angularDistance(other.camera_from_world.rotation),
              1e-6);
    EXPECT_LT((camera.lens.focal - other.lens.focal).norm(), 1e-3);
    EXPECT_LT((camera.lens.centre - other.lens.centre).norm(), 1e-3);
    EXPECT_EQ(camera.lens.height, 1920);
    EXPECT_NEAR(camera.lens.distortion[0], 64 * other.lens.distortion[0], 1e-6);
  }
}

TEST_F(RealForeignRig, OfViconUndistortsAsViconDoes) {
  const Rig rig = read("vicon-25cam.xcp");
  ASSERT_EQ(rig.cameras.size(), 25);
  const Camera& camera = rig.cameras[1];
  EXPECT_EQ(camera.name, "2109979");
  EXPECT_LT((camera.position() - Vec3(-0.6295856, -2.5188451, 2.7646148)).norm(), 1e-6);
  for (const double r : {200.0, 700.0, 1200.0}) {
    const double ideal =
        r * (1 + 6.60355e-8 * r * r - 3.77418e-14 * std::pow(r, 4) + 2.72324e-20 * std::pow(r, 6));
    const Vec2 found = camera.lens.to_ideal(camera.lens.centre + Vec2(r, 0));
    EXPECT_NEAR(found.x() * camera.lens.focal.x(), ideal, 0.2);
  }
  const auto vue = [](double r) {
    return r *
           (1 + 2.637593e-7 * r * r + 6.317221e-14 * std::pow(r, 4) +
            7.963363e-20 * std::pow(r, 6)) /
           1285.0506;
  };
  EXPECT_LT(worst_residual_px(std::ranges::find(rig.cameras, "2141511", &Camera::name)->lens, vue),
            0.25);
  // All have the middle of the volume before them.
  Vec3 middle = Vec3::Zero();
  for (const Camera& each : rig.cameras) middle += each.position() / 25;
  middle.z() = 1;
  for (const Camera& each : rig.cameras) {
    EXPECT_GT((each.camera_from_world * middle).normalized().z(), 0.5) << each.name;
  }
}

TEST_F(RealForeignRig, OfOpenCvHasItsFiveTerms) {
  const Lens lens = read("opencv-intrinsics.yml").cameras.at(0).lens;
  EXPECT_EQ(lens.width, 640);
  EXPECT_NEAR(lens.centre.x(), 342.283, 1e-3);
  EXPECT_NEAR(lens.distortion[4], 0.23839, 1e-5);
}

}  // namespace
}  // namespace sinew::test
