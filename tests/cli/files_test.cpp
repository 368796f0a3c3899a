#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "formats/bvh/bvh.hpp"
#include "formats/marker_file.hpp"
#include "formats/template_file.hpp"
#include "tests/support/process.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

class FileCommands : public testing::Test {
 protected:
  void SetUp() override {
    write_marker_file(
        take_,
        {.take = {50, {1}, {"A", "B"}, 2, {Vec3(1, 2, 3), {}, Vec3(4, 5, 6), Vec3(7, 8, 9)}}});
    write_bvh(motion_, {human_skeleton(), 30, {{.pose = rest_pose(human_skeleton())}}});
  }

  static nlohmann::json info(const std::filesystem::path& path) {
    return nlohmann::json::parse(run_sinew({"info", path, "--json"}).out);
  }

  Scratch scratch_;
  std::filesystem::path take_ = scratch_ / "take.c3d";
  std::filesystem::path motion_ = scratch_ / "motion.bvh";
};

TEST_F(FileCommands, InfoDescribesMarkersAndMotion) {
  const nlohmann::json take = info(take_);
  EXPECT_EQ(take["format"], "c3d");
  EXPECT_EQ(take["rate"], 50);
  EXPECT_EQ(take["frames"], 2);
  EXPECT_EQ(take["markers"], nlohmann::json::array({"A", "B"}));
  EXPECT_EQ(take["missing_share"], 0.25);
  EXPECT_EQ(info(motion_)["joints"][0], "Hips");
  EXPECT_THAT(run_sinew({"info", take_}).out,
              testing::AllOf(HasSubstr("50 Hz"), HasSubstr("A  B")));
}

TEST_F(FileCommands, ConvertWritesAGapAsEmptyCells) {
  const Outcome outcome =
      run_sinew({"convert", take_, scratch_ / "out.TRC", "--report", scratch_ / "r.json"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(
      contents(scratch_ / "out.TRC"),
      testing::EndsWith(
          "\n1\t0\t1000\t2000\t3000\t\t\t\t\n2\t0.02\t4000\t5000\t6000\t7000\t8000\t9000\t\n"));
  EXPECT_EQ(nlohmann::json::parse(contents(scratch_ / "r.json"))["frames"], 2);
}

TEST_F(FileCommands, ConvertTurnsAMotionIntoJointPaths) {
  ASSERT_EQ(run_sinew({"convert", motion_, scratch_ / "paths.c3d"}).status, 0);
  const MarkerTake paths = read_marker_file(scratch_ / "paths.c3d").take;
  EXPECT_EQ(paths.names[0], "Hips");
  EXPECT_LT((paths.at(0, 0).value() - human_skeleton()[0].offset).norm(), 1e-6);
}

TEST_F(FileCommands, AFailureIsOneLineAndLeavesNoOutput) {
  const std::string cut = scratch_.write("cut.c3d", contents(take_).substr(0, 300));
  for (const auto& [input, output, cause] :
       {std::tuple<std::string, std::string, std::string>{take_, "out.bvh", "sinew solve"},
        {take_, "out.xyz", "unknown format"},
        {take_, "nowhere/out.trc", "cannot be written"},
        {scratch_ / "absent.trc", "out.c3d", "No such file"},
        {cut, "out.trc", "cut.c3d"}}) {
    const Outcome outcome = run_sinew({"convert", input, scratch_ / output});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1);
    EXPECT_FALSE(std::filesystem::exists(scratch_ / output));
  }
  EXPECT_THAT(run_sinew({"convert", take_, take_}).err, HasSubstr("is the input too"));
}

TEST_F(FileCommands, WarnsOfAFileThatIsCutShort) {
  const std::string cut = scratch_.write("cut.c3d", contents(take_).substr(0, 1024 + 40));
  const Outcome outcome = run_sinew({"convert", cut, scratch_ / "out.trc"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("1 of 2 frames"));
}

TEST_F(FileCommands, WarnsOfWhatIsDoubtfulOrLeftBehind) {
  SKIP_WITHOUT_DATA();
  EXPECT_THAT(run_sinew({"convert", data_file("takes/pig-walk-b.c3d"), scratch_ / "a.trc"}).err,
              HasSubstr("not carried over: 13 analog channels"));
  EXPECT_THAT(run_sinew({"info", data_file("tables/comma-separated.trc")}).err,
              HasSubstr("says 652 frames, but there are 93"));
}

}  // namespace
}  // namespace sinew::test
