#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/process.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

// Frame 1001 is at 10:00:59;28 and one capture frame, so frame 1004 is the first of the next
// minute, whose numbers begin at 2.
class TakeWithTimecode : public testing::Test {
 protected:
  void SetUp() override {
    SyntheticTake take(1, 60 / 1.001);
    const Timecode timecode = Timecode::from_digits({10, 0, 59, 28}, 29.97, true);
    take.markers.start = {1001, {}, timecode.after(1.001 / 60)};
    take.write(take_);
  }

  // Returns the output's bytes.
  std::string run(std::vector<std::string> arguments, const std::string& output) const {
    arguments.insert(arguments.end(), {scratch_ / output, "--range=1004:", "--report", report_});
    const Outcome outcome = run_sinew(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    const auto report = nlohmann::json::parse(contents(report_));
    EXPECT_EQ(report["first_frame"], 1004) << output;
    EXPECT_EQ(report["timecode"], kTimecode) << output;
    EXPECT_EQ(report["rate"], 60000.0 / 1001) << output;
    return contents(scratch_ / output);
  }

  static constexpr const char* kTimecode = "10:01:00;02";
  Scratch scratch_;
  std::string take_ = scratch_ / "take.c3d";
  std::string report_ = scratch_ / "report.json";
};

TEST_F(TakeWithTimecode, KeepsItsClockAsMarkers) {
  run({"convert", take_}, "cut.c3d");
  const MarkerTake cut = read_marker_file(scratch_ / "cut.c3d").take;
  EXPECT_EQ(cut.start.frame, 1004);
  EXPECT_EQ(cut.start.timecode.value().text(), kTimecode);
  EXPECT_EQ(cut.rate.denominator(), 1001);
  EXPECT_THAT(run({"convert", take_}, "cut.trc"), HasSubstr("\n1004\t16.73338333\t"));
}

TEST_F(TakeWithTimecode, GivesItsClockToAnglesAndCharacters) {
  const std::string angles = run({"solve", take_, "-o"}, "angles.mot");
  EXPECT_THAT(angles, HasSubstr(std::string("\ntimecode=") + kTimecode + "\n"));
  EXPECT_THAT(angles, HasSubstr("\n16.73338333\t"));
  const std::vector<std::string> retarget{"retarget", take_, "--character=mannequin", "-o"};
  const std::string glb = run(retarget, "clip.glb");
  EXPECT_THAT(glb, HasSubstr(R"("first_frame":1004)"));
  EXPECT_THAT(glb, HasSubstr(kTimecode));
  EXPECT_THAT(run(retarget, "clip.fbx"), HasSubstr(kTimecode));
}

}  // namespace
}  // namespace sinew::test
