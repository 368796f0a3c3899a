#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "formats/calibration/rig_file.hpp"
#include "formats/centroid_file.hpp"
#include "formats/marker_file.hpp"
#include "tests/calibration/volumes.hpp"
#include "tests/support/process.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class CalibrateCommand : public testing::Test {
 protected:
  // The lenses of a volume, whose sources are files of these centroids.
  void store(Rig rig, const Footage& footage) const {
    for (std::size_t i = 0; i < footage.size(); ++i) {
      rig.cameras[i].source = scratch / (std::to_string(i) + ".csv");
      CentroidWriter file(rig.cameras[i].source);
      for (const Exposure& image : footage[i]) file.write(image);
      file.commit();
    }
    write_rig(lenses, rig);
  }

  Outcome wand(std::vector<std::string> more = {}) const {
    more.insert(more.begin(),
                {"calibrate", "wand", "--rig", lenses, "--wand", "0,160,500", "-o", output});
    return run_sinew(more);
  }

  Scratch scratch;
  const std::filesystem::path lenses = scratch / "lenses.toml";
  const std::filesystem::path output = scratch / "rig.toml";
};

TEST_F(CalibrateCommand, PosesCamerasFromSimulatedVideosAndChecksThem) {
  write_marker_file(scratch / "wand.trc", {.take = wave_wand({.seconds = 10, .rate = 12})});
  ASSERT_EQ(
      run_sinew({"simulate", scratch / "wand.trc", "-o", scratch / "volume", "--cameras", "3"})
          .status,
      0);
  const Rig truth = read_rig(scratch / "volume/rig.toml");
  Rig scrambled = truth;
  std::vector<std::string> videos;
  for (Camera& camera : scrambled.cameras) {
    camera.camera_from_world.translation *= -1000;
    camera.masks = {{0, 0, 4, 4}};
    videos.push_back(std::exchange(camera.source, "/dev/video9"));
  }
  scratch.write("lenses.toml", "# Stage B\n" + rig_text(scrambled, lenses) + "owner = 'Ann'\n");

  const Outcome outcome = wand(videos);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("verdict: good"));
  EXPECT_THAT(contents(output), testing::AllOf(HasSubstr("# Stage B"), HasSubstr("owner = 'Ann'")));
  const Rig rig = read_rig(output);
  EXPECT_LT(worst_distance_error(rig, truth), 0.001);
  EXPECT_EQ(rig.cameras[2].source, "/dev/video9");
  EXPECT_EQ(rig.cameras[2].masks, scrambled.cameras[2].masks);
  EXPECT_EQ(rig.cameras[2].lens.focal, truth.cameras[2].lens.focal);

  videos.insert(videos.begin(), {"calibrate", "check", "--rig", output, "--wand", "0,160,500"});
  EXPECT_EQ(run_sinew(videos).status, 0);
  videos[5] = "0,168,525";
  EXPECT_THAT(run_sinew(videos).err, HasSubstr("should be 525.0 mm and measure 500.0 mm"));
}

TEST_F(CalibrateCommand, AWandThatIsMisstatedInProportionIsFoundByTheEarlierPoses) {
  const WavedVolume volume({.seconds = 10}, 4);
  const Footage footage = volume.film();
  const auto report_for = [&](const Rig& earlier, const char* places) {
    store(earlier, footage);
    const Outcome outcome = run_sinew({"calibrate", "wand", "--rig", lenses, "--wand", places, "-o",
                                       output, "--report", scratch / "report.json"});
    EXPECT_THAT(outcome.out, HasSubstr("rests on one length alone")) << outcome.err;
    return nlohmann::json::parse(contents(scratch / "report.json"));
  };
  const nlohmann::json misstated = report_for(volume.rig, "0,163.2,510");
  EXPECT_EQ(misstated.at("verdict"), "doubtful");
  EXPECT_THAT(misstated.at("warnings").dump(), HasSubstr("2.0% further apart"));
  EXPECT_TRUE(misstated.at("scale_checked_by").is_null());

  Rig moved = volume.rig;
  moved.cameras[0].camera_from_world.translation.z() += 0.5;
  EXPECT_EQ(report_for(moved, "0,160,500").at("verdict"), "good");
  EXPECT_EQ(report_for(moved, "0,163.2,510").at("verdict"), "doubtful");
}

TEST_F(CalibrateCommand, RefusalKeepsTheOldRigAndStillReports) {
  const WavedVolume volume({.seconds = 10}, 4);
  Rig rig = volume.lenses();
  rig.cameras[1].name = "<door>";
  Footage footage = volume.film();
  for (Exposure& image : footage[1]) image.centroids.clear();
  store(rig, footage);
  scratch.write("rig.toml", "old");

  const Outcome refused = wand({"--report", scratch / "report.json"});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("camera <door>: it saw nothing"));
  EXPECT_EQ(std::ranges::count(refused.err, '\n'), 1);
  EXPECT_EQ(contents(output), "old");
  const auto report = nlohmann::json::parse(contents(scratch / "report.json"));
  EXPECT_EQ(report["verdict"], "refused");
  EXPECT_EQ(report["refusals"].at(0)["kind"], "saw_nothing");

  EXPECT_EQ(wand({"--leave-out", "<door>"}).status, 0);
  EXPECT_EQ(read_rig(output).cameras.size(), 3);
}

TEST_F(CalibrateCommand, PageDrawsTheStageAndEndsInTheVerdict) {
  const WavedVolume volume({.seconds = 10}, 3);
  Rig rig = volume.lenses();
  rig.cameras[1].name = "<door>";
  store(rig, volume.film({.free_running = true, .own_clocks = true}));
  ASSERT_EQ(wand({"--report", scratch / "report.html"}).status, 0);
  const std::string page = contents(scratch / "report.html");
  EXPECT_THAT(page, HasSubstr("From above"));
  EXPECT_THAT(page, Not(HasSubstr("<door>")));
  EXPECT_THAT(page.substr(page.rfind("<h2>")), HasSubstr("Verdict: good"));
}

TEST_F(CalibrateCommand, SetsTheFloorWithTheAxisAskedFor) {
  WavedVolume volume({.centre = {0, 0.8, 0}}, 3);
  const Vec3 corner(0.2, 0.007, 0.1);
  volume.take = {.rate = 60, .names = {"a", "b", "c"}, .frame_count = 10};
  for (int frame = 0; frame < 10; ++frame) {
    volume.take.samples.insert(volume.take.samples.end(),
                               {corner, corner + Vec3(0.5, 0, 0), corner + Vec3(0, 0, 0.3)});
  }
  store(volume.rig, volume.film());
  const Outcome outcome = run_sinew(
      {"calibrate", "floor", "--rig", lenses, "--arms", "500,300", "--up", "Z", "-o", output});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Rig rig = read_rig(output);
  EXPECT_EQ(rig.up, UpAxis::kPlusZ);
  EXPECT_NEAR(rig.cameras[1].position().z(), volume.rig.cameras[1].position().y(), 0.015);
}

TEST_F(CalibrateCommand, RejectsWhatCannotBeMeant) {
  const auto status = [&](std::vector<std::string> words) {
    words.insert(words.begin(), "calibrate");
    words.insert(words.end(), {"--rig", lenses, "-o", output});
    return run_sinew(words).status;
  };
  for (const char* places : {"0,0.16,0.5", "500", "0,x,500"}) {
    EXPECT_EQ(status({"wand", "--wand", places}), 2) << places;
  }
  EXPECT_EQ(status({"board", "--charuco", "7x5"}), 2);
  EXPECT_EQ(status({"lens", "--charuco", "12x12", "--dictionary", "4x4_50"}), 2);
  EXPECT_EQ(status({"wand", "--wand", "0,160,500"}), 1);
}

TEST_F(CalibrateCommand, PrintsABoardAtItsTrueSize) {
  const std::filesystem::path board = scratch / "board.svg";
  ASSERT_EQ(
      run_sinew({"calibrate", "print", "--charuco", "7x5", "--square", "35", "-o", board}).status,
      0);
  EXPECT_THAT(contents(board), HasSubstr(R"(width="280mm" height="210mm")"));
}

TEST_F(CalibrateCommand, ConvertsAndDescribesARigInMillimetres) {
  Rig rig = WavedVolume({.seconds = 1}, 2).rig;
  const double height = rig.cameras[1].position().y();
  for (Camera& camera : rig.cameras) camera.camera_from_world.translation *= 1000;
  write_rig(lenses, rig);
  EXPECT_THAT(run_sinew({"info", lenses}).err, HasSubstr("--from-unit mm"));
  ASSERT_EQ(run_sinew({"convert", lenses, output, "--from-unit", "mm"}).status, 0);
  const auto facts = nlohmann::json::parse(run_sinew({"info", output, "--json"}).out);
  EXPECT_NEAR(facts["cameras"].at(1)["position_m"][1].get<double>(), height, 1e-9);
}

}  // namespace
}  // namespace sinew::test
