#include <gmock/gmock.h>

#include "formats/calibration/rig_file.hpp"
#include "tests/support/process.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

TEST(Practice, ASimulatedVolumeIsCalibratedToItsTrueShape) {
  const Scratch scratch;
  const std::filesystem::path volume = scratch / "volume";
  create_directories(volume / "wand");
  ASSERT_EQ(run_sinew({"simulate", SyntheticTake(1).write(scratch / "walk.c3d"), "--calibration",
                       "--cameras", "4", "--size", "640x400", "--rate", "30", "-o", volume})
                .status,
            0);
  EXPECT_THAT(
      run_sinew({"reconstruct", "--rig", volume / "lenses.toml", "-o", scratch / "a.c3d"}).err,
      testing::HasSubstr("no poses"));

  const std::filesystem::path mine = scratch / "mine.toml";
  const auto calibrate = [&](std::vector<std::string> words) {
    const std::filesystem::path videos = volume / words[0];
    for (const char* name : {"cam_01.avi", "cam_02.avi", "cam_03.avi", "cam_04.avi"})
      words.push_back(videos / name);
    words.insert(words.begin(), "calibrate");
    const Outcome outcome = run_sinew(words);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  };
  calibrate({"wand", "--rig", volume / "lenses.toml", "--wand", "0,160,500", "-o", mine});
  calibrate({"floor", "--rig", mine, "--arms", "400,300", "-o", mine});

  const std::vector<Camera> found = read_rig(mine).cameras;
  const std::vector<Camera> truth = read_rig(volume / "rig.toml").cameras;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    // The origin is at the L-frame.
    const Vec3 shift = found[i].position() - truth[i].position();
    EXPECT_LT((shift - found[0].position() + truth[0].position()).norm(), 0.003);
    EXPECT_NEAR(shift.y(), 0, 0.003);
    EXPECT_EQ(found[i].source, truth[i].source);
  }
}

}  // namespace
}  // namespace sinew::test
