#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/math/statistics.hpp"
#include "formats/actor_file.hpp"
#include "formats/calibration/rig_file.hpp"
#include "formats/marker_file.hpp"
#include "formats/marker_sets.hpp"
#include "sim/performer.hpp"
#include "tests/support/process.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

class Filming : public testing::Test {
 protected:
  // A few frames from all over the routine, with Z up.
  static MarkerTake short_take(std::size_t frames) {
    const Actor actor = make_actor(built_in_marker_set("CMU"));
    const MarkerTake whole = record_markers(actor, perform(actor.skeleton, 30, 1), 0.0005, 1);
    MarkerTake take = select_frames(whole, spaced_indices(whole.frame_count, frames));
    transform(take, world_from_file(UpAxis::kPlusZ).conjugate().toRotationMatrix());
    return take;
  }

  Outcome simulate(const MarkerTake& take, const std::string& cameras = "8") const {
    write_marker_file(scratch / "take.trc", {.take = take});
    return run_sinew({"simulate", scratch / "take.trc", "-o", volume / "", "--cameras", cameras});
  }

  Outcome simulate_unlabelled() const {
    MarkerTake take = short_take(12);
    std::ranges::fill(take.names, "");
    return simulate(take, "3");
  }

  Outcome reconstruct(std::vector<std::string> videos = {}) const {
    videos.insert(videos.begin(), {"reconstruct", "--rig", volume / "rig.toml", "-o", points});
    return run_sinew(videos);
  }

  // The share of the take's markers that have a point within a millimetre.
  double share_found(const MarkerTake& take) const {
    const MarkerTake found = read_marker_file(points).take;
    EXPECT_EQ(found.rate, take.rate);
    EXPECT_EQ(found.names.at(0), "*0");
    EXPECT_EQ(found.frame_count, take.frame_count);
    Spread share;
    for (std::size_t i = 0; i < found.frame_count; ++i) {
      for (const Vec3& marker : seen_points(take.frame(i))) {
        const auto is_near = [&](const Sample& s) { return s && (*s - marker).norm() < 0.001; };
        share.add(std::ranges::count_if(found.frame(i), is_near));
      }
    }
    return share.mean();
  }

  void expect_refusal(const Outcome& outcome, const std::string& cause) const {
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
    EXPECT_FALSE(std::filesystem::exists(points));
  }

  Scratch scratch;
  std::filesystem::path volume = scratch / "volume";
  std::filesystem::path points = scratch / "points.c3d";
};

TEST_F(Filming, ATakeComesBackFromItsVideosInItsOwnAxes) {
  const MarkerTake take = short_take(40);
  const Outcome filmed = simulate(take);
  ASSERT_EQ(filmed.status, 0) << filmed.err;
  EXPECT_EQ(filmed.err, "");
  EXPECT_EQ(read_rig(volume / "rig.toml").up, UpAxis::kPlusZ);
  const Outcome outcome = reconstruct();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.err, "");
  EXPECT_NEAR(share_found(take), 1, 0.02);
}

TEST_F(Filming, PointsWithNoBodyAreFilmedWithAWarningBesideTheFoldersOtherFiles) {
  std::filesystem::create_directory(volume);
  scratch.write("volume/notes.txt", "mine");
  const Outcome filmed = simulate_unlabelled();
  ASSERT_EQ(filmed.status, 0) << filmed.err;
  EXPECT_THAT(filmed.err, HasSubstr("no body"));
  EXPECT_EQ(contents(volume / "notes.txt"), "mine");
  // With three videos, the rig and the record of those.
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(volume), {}), 6);
  ASSERT_EQ(
      reconstruct({volume / "cam_01.avi", volume / "cam_02.avi", volume / "cam_03.avi"}).status, 0);
  EXPECT_GT(share_found(short_take(12)), 0.85);
}

TEST_F(Filming, ABadTakeLeavesNoFolder) {
  expect_refusal(run_sinew({"simulate", scratch.write("bad.c3d", "words"), "-o", volume}),
                 "bad.c3d");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
}

TEST_F(Filming, BadVideosGetOneLineAndNoOutput) {
  ASSERT_EQ(simulate_unlabelled().status, 0);
  const std::filesystem::path video = volume / "cam_02.avi";
  expect_refusal(reconstruct({video}), "needs 3 videos, not 1");
  std::filesystem::resize_file(video, contents(video).find("00dc", file_size(video) / 2));
  expect_refusal(reconstruct(), "cam_02.avi: it is cut short");
  scratch.write("volume/cam_02.avi", "RIFF and no more");
  expect_refusal(reconstruct(), "cam_02.avi: is not a video");
}

TEST_F(Filming, ServingRefusesAVideoThatIsCutShortOrMissing) {
  ASSERT_EQ(simulate_unlabelled().status, 0);
  write_actor(scratch / "actor.toml", make_actor(built_in_marker_set("CMU")));
  const auto serve = [&] {
    return run_sinew({"serve", "--rig", volume / "rig.toml", "--subject", scratch / "actor.toml",
                      "--listen", "127.0.0.1:0"});
  };
  const std::filesystem::path video = volume / "cam_02.avi";
  std::filesystem::resize_file(video, file_size(video) / 2);
  expect_refusal(serve(), "cam_02.avi: it is cut short");
  std::filesystem::remove(video);
  expect_refusal(serve(), "cam_02.avi: cannot be read");
}

TEST_F(Filming, VideosInTheWrongOrderAreNoticed) {
  ASSERT_EQ(simulate_unlabelled().status, 0);
  EXPECT_THAT(
      reconstruct({volume / "cam_02.avi", volume / "cam_01.avi", volume / "cam_03.avi"}).err,
      HasSubstr("order of the videos"));
}

TEST_F(Filming, AWandOnFreeRunningCamerasWithABumpComesBackAndSoDoesTheRig) {
  MarkerTake wand{.rate = 120, .names = {"A", "B", "C"}, .frame_count = 600};
  for (std::size_t frame = 0; frame < wand.frame_count; ++frame) {
    const double t = frame / wand.rate;
    const Vec3 along = Vec3(std::cos(3 * t), std::sin(3 * t), std::sin(2 * t)).normalized();
    const Vec3 grip(std::sin(1.3 * t), std::cos(1.9 * t), 1 + 0.5 * std::sin(2.7 * t));
    for (const double out : {0.0, 0.16, 0.5}) wand.samples.emplace_back(grip + out * along);
  }
  write_marker_file(scratch / "wand.trc", {.take = wand});
  const Outcome filmed = run_sinew({"simulate",
                                    scratch / "wand.trc",
                                    "-o",
                                    volume,
                                    "--cameras",
                                    "5",
                                    "--size",
                                    "640x400",
                                    "--rate",
                                    "60",
                                    "--free-running",
                                    "--stagger",
                                    "2",
                                    "--jitter-ms",
                                    "1",
                                    "--own-clocks",
                                    "--exposure-ms",
                                    "2",
                                    "--bump",
                                    "2",
                                    "--truth",
                                    scratch / "truth.trc",
                                    "--report",
                                    scratch / "filmed.json"});
  ASSERT_EQ(filmed.status, 0) << filmed.err;
  EXPECT_THAT(contents(volume / "cam_03.times.csv"),
              testing::StartsWith("# sinew times version 1\nframe,time_s\n0,"));

  const Outcome outcome =
      reconstruct({"--mended-rig", volume / "mended.toml", "--report", scratch / "found.json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("camera cam_02 was bumped at 2."));
  EXPECT_GT(share_found(read_marker_file(scratch / "truth.trc").take), 0.95);
  const auto truth = nlohmann::json::parse(contents(scratch / "filmed.json"));
  const auto found = nlohmann::json::parse(contents(scratch / "found.json"));
  for (std::size_t camera = 0; camera < 5; ++camera) {
    EXPECT_NEAR(found["cameras"][camera]["offset_ms"], truth["cameras"][camera]["offset_ms"], 0.3);
  }
  const auto pose_in = [&](const char* file) {
    return read_rig(volume / file).cameras[1].camera_from_world.rotation;
  };
  EXPECT_NEAR(degrees(pose_in("mended.toml").angularDistance(pose_in("rig.toml"))), 2, 0.05);
}

TEST_F(Filming, OptionsThatMakeNoFilmAreAWrongCall) {
  write_marker_file(scratch / "take.trc", {.take = short_take(12)});
  for (const auto& [option, value] :
       {std::pair("--bump", "9"), {"--size", "640"}, {"--exposure-ms", "40"}, {"--rate", "0"}}) {
    const Outcome outcome =
        run_sinew({"simulate", scratch / "take.trc", "-o", volume, option, value});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(option));
    EXPECT_FALSE(std::filesystem::exists(volume));
  }
}

TEST(Demo, WithoutADisplayItTracksThePerformerHeadless) {
  const Scratch scratch;
  const Outcome outcome =
      Process({"/usr/bin/env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", program("sinew"), "demo",
               "--seconds", "4", "--report", scratch / "demo.json"})
          .wait();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("no display"));
  EXPECT_THAT(outcome.out, HasSubstr("latency"));
  const auto figures = nlohmann::json::parse(contents(scratch / "demo.json"));
  EXPECT_GT(figures["found_share"], 0.98);
  EXPECT_LT(figures["point_error_mm"], 0.2);
  EXPECT_LT(figures["wrong_label_share"], 0.05);
  EXPECT_LT(figures["joint_error_mm"], 40);
}

}  // namespace
}  // namespace sinew::test
