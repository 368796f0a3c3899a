#include "formats/bvh/bvh.hpp"
#include "formats/marker_file.hpp"
#include "tests/formats/file_checks.hpp"
#include "tests/support/files.hpp"

namespace sinew::test {
namespace {

MarkerTake sample_take(const std::string& name) {
  return read_marker_file(data_file("c3d-formats/" + name + ".c3d")).take;
}

TEST(RealFiles, EveryC3dOpensAndSurvivesBeingWritten) {
  SKIP_WITHOUT_DATA();
  const Scratch scratch;
  for (const char* folder : {"takes", "c3d-formats"}) {
    for (const auto& entry : std::filesystem::directory_iterator(data_file(folder))) {
      const MarkerFile file = read_marker_file(entry.path());
      EXPECT_GT(file.take.frame_count, 30) << entry;
      write_marker_file(scratch / "copy.c3d", file);
      const MarkerTake copy = read_marker_file(scratch / "copy.c3d").take;
      EXPECT_EQ(copy.names, file.take.names) << entry;
      EXPECT_LT(largest_difference(copy, file.take), 1e-6) << entry;
    }
  }
}

TEST(RealFiles, OneRecordingReadsAlikeInEveryStorage) {
  SKIP_WITHOUT_DATA();
  const MarkerTake reference = sample_take("intel-float");
  for (const char* name : {"intel-int", "dec-int", "dec-float", "mips-int", "mips-float"}) {
    EXPECT_EQ(sample_take(name).names, reference.names) << name;
    EXPECT_LT(largest_difference(sample_take(name), reference), 0.0005) << name;
  }
  EXPECT_EQ(largest_difference(sample_take("block-pointers-a"), sample_take("block-pointers-d")),
            0);
}

TEST(RealFiles, SizesAreRightWhereHeaderAndParametersDisagree) {
  SKIP_WITHOUT_DATA();
  for (const auto& [name, points, frames] :
       {std::tuple{"c3d-formats/forceplate-type3-kyowa.c3d", 11, 152},
        {"c3d-formats/phoenix-data-start-zero.c3d", 29, 514},
        {"c3d-formats/phasespace-no-parameters.c3d", 40, 701},
        {"tables/cortex-walk.trc", 28, 184},
        {"field/legs-trunk-static.trc", 57, 460},
        {"tables/comma-separated.trc", 51, 93}}) {
    const MarkerTake take = read_marker_file(data_file(name)).take;
    EXPECT_EQ(take.names.size(), points) << name;
    EXPECT_EQ(take.frame_count, frames) << name;
  }
}

TEST(RealFiles, AWrongAnalogCountDoesNotScrambleThePoints) {
  SKIP_WITHOUT_DATA();
  const MarkerTake take = sample_take("motionmonitor-blank-label");
  for (std::size_t f = 1; f < take.frame_count; ++f) {
    ASSERT_LT((take.at(f, 0).value() - take.at(f - 1, 0).value()).norm(), 0.05) << f;
  }
}

TEST(RealFiles, ModelOutputsAreListed) {
  SKIP_WITHOUT_DATA();
  EXPECT_THAT(
      read_marker_file(data_file("takes/pig-walk-a.c3d")).model_outputs,
      testing::AllOf(testing::Contains("LKneeAngles"), testing::Not(testing::Contains("LKNE"))));
}

TEST(RealFiles, BvhFilesOfEachProgramOpen) {
  SKIP_WITHOUT_DATA();
  for (const auto& [name, joints, frames, rate] : {std::tuple{"cmu-06_01-walk", 31, 495, 120},
                                                   {"accad-walk", 22, 183, 30},
                                                   {"rokoko-dance", 60, 1007, 100},
                                                   {"fair-zombie-z-up", 27, 779, 30},
                                                   {"biobuddy-fullbody-mm", 54, 1977, 26}}) {
    const Motion motion = read_bvh(data_file(std::string("bvh/") + name + ".bvh"));
    EXPECT_EQ(motion.skeleton.size(), joints) << name;
    EXPECT_EQ(motion.frames.size(), frames) << name;
    EXPECT_NEAR(motion.rate, rate, 0.5) << name;
  }
}

}  // namespace
}  // namespace sinew::test
