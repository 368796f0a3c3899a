#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <sstream>

#include "core/math/up_axis.hpp"
#include "formats/actor_file.hpp"
#include "formats/bvh/bvh.hpp"
#include "tests/support/process.hpp"
#include "tests/support/raw_socket.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

class Serve : public testing::Test {
 protected:
  using Lines = std::vector<nlohmann::json>;

  void serve(std::vector<std::string> words) {
    words.insert(words.begin(), {program("sinew"), "serve", "--listen", "127.0.0.1:0"});
    url = server.emplace(std::move(words)).first_line();
  }

  Lines watch(int frames) const {
    const Outcome outcome = run_sinew({"watch", url, "--frames", std::to_string(frames)});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    Lines lines;
    std::istringstream out(outcome.out);
    for (std::string line; std::getline(out, line);) lines.push_back(nlohmann::json::parse(line));
    std::erase_if(lines, [](const auto& line) { return line.contains("status"); });
    EXPECT_EQ(lines.size(), frames + 1);
    return lines;
  }

  // The height of the character's hips in a frame where the actor is tracked.
  double tracked_hips_m() const {
    for (int attempt = 0; attempt < 100; ++attempt) {
      const nlohmann::json actor = watch(20).back().at("frame").at("actors").at(0);
      if (actor.at("tracked")) return actor.at("character_pose").at("root_position").at("y");
    }
    return NAN;
  }

  std::string motion_file() const {
    write_bvh(scratch / "walk.bvh", take.motion);
    return scratch / "walk.bvh";
  }

  std::string actor_file() const {
    write_actor(scratch / "actor.toml", take.actor);
    return scratch / "actor.toml";
  }

  static void expect_refusal(const Outcome& outcome, int status, const std::string& words) {
    EXPECT_EQ(outcome.status, status);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, testing::HasSubstr(words));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
  }

  Scratch scratch;
  SyntheticTake take{2};
  std::optional<Process> server;
  std::string url;
};

TEST_F(Serve, PlaysALabelledTakeWithAnyAxisUp) {
  transform(take.markers, world_from_file(UpAxis::kPlusZ).conjugate().toRotationMatrix());
  serve({"--play", take.write(scratch / "walk.c3d")});
  EXPECT_THAT(url, testing::MatchesRegex("ws://127\\.0\\.0\\.1:[0-9]+/v1/watch"));
  const Lines lines = watch(5);
  EXPECT_EQ(lines.at(0).at("scene").at("name"), "walk.c3d");
  EXPECT_LT(lines.at(1).at("frame").at("index"), lines.at(5).at("frame").at("index"));
  EXPECT_NEAR(tracked_hips_m(), 0.88, 0.1);
}

TEST_F(Serve, LabelsAnUnlabelledTakeAfterASubject) {
  for (std::size_t i = 0; i < take.markers.names.size(); ++i) {
    take.markers.names[i] = "*" + std::to_string(i);
  }
  const std::string points = take.write(scratch / "points.c3d");
  serve({"--play", points, "--subject", actor_file()});
  EXPECT_NEAR(tracked_hips_m(), 0.88, 0.1);
}

TEST_F(Serve, FollowsTheCorrectionsOfAnUnlabelledTake) {
  const std::string removed = take.markers.names[0];
  for (std::size_t i = 0; i < take.markers.names.size(); ++i) {
    take.markers.names[i] = "*" + std::to_string(i);
  }
  scratch.write("points.corrections.toml",
                "version = 1\n[[correction]]\ndo = 'delete'\nmarker = '" + removed + "'\n");
  serve({"--play", take.write(scratch / "points.c3d"), "--subject", actor_file()});
  EXPECT_NEAR(tracked_hips_m(), 0.88, 0.1);
  const nlohmann::json markers = watch(5).back().at("frame").at("actors").at(0).at("markers");
  EXPECT_EQ(markers.size(), take.markers.names.size() - 1);
  EXPECT_EQ(markers.at(0).at("index"), 1);
}

TEST_F(Serve, CapturesFromARigOfVideos) {
  const std::string filmed = SyntheticTake(0.4, 30).write(scratch / "walk.c3d");
  ASSERT_EQ(run_sinew({"simulate", filmed, "-o", scratch / "stage"}).status, 0);
  serve({"--rig", scratch / "stage/rig.toml", "--subject", actor_file()});
  EXPECT_GE(watch(0).at(0).at("scene").at("cameras").size(), 4);
  EXPECT_NEAR(tracked_hips_m(), 0.88, 0.1);
}

TEST_F(Serve, ShowsAMotionInMillimetresAtAHumanSizeAndSaysSo) {
  for (Joint& joint : take.motion.skeleton.joints) {
    joint.offset *= 10;
    if (joint.tip) *joint.tip *= 10;
  }
  for (PoseFrame& frame : take.motion.frames) frame.pose.root_position *= 10;
  serve({"--play", motion_file()});
  EXPECT_NEAR(tracked_hips_m(), 0.95, 0.1);
  server->signal(SIGTERM);
  EXPECT_THAT(server->wait().err, testing::HasSubstr("times as large"));
}

TEST_F(Serve, PlaysARealTake) {
  SKIP_WITHOUT_DATA();
  serve({"--play", data_file("takes/cmu-06_01-walk.c3d")});
  EXPECT_NEAR(tracked_hips_m(), 0.88, 0.1);
}

TEST_F(Serve, StopsCleanlyOnASignalAndSoDoesItsWatcher) {
  for (const int signal : {SIGINT, SIGTERM}) {
    serve({"--play", motion_file()});
    Process watcher({program("sinew"), "watch", url, "--retry", "0"});
    Process counter({program("sinew"), "watch", url, "--frames", "1000000", "--retry", "0"});
    watcher.first_line();
    counter.first_line();
    server->signal(signal);
    EXPECT_EQ(server->wait().status, 0);
    EXPECT_EQ(watcher.wait().status, 0);
    EXPECT_EQ(counter.wait().status, 1);
  }
}

TEST_F(Serve, FindsAPortInUseBeforeItReadsTheFile) {
  const RawSocket taken;
  expect_refusal(run_sinew({"serve", "--play", "none.c3d", "--listen", taken.address()}), 1,
                 "in use");
}

TEST_F(Serve, RefusesABadFileInOneLine) {
  for (const auto& file : {scratch / "missing.c3d", scratch.write("empty.bvh", ""),
                           scratch.write("text.c3d", "hello"), scratch.write("film.mp4", "x")}) {
    expect_refusal(run_sinew({"serve", "--play", file, "--listen", "127.0.0.1:0"}), 1, file);
  }
}

TEST_F(Serve, GivesAProgramItsReasonInPlaceOfTheUrl) {
  const std::string file = scratch / "missing.c3d";
  const Outcome outcome =
      run_sinew({"serve", "--open", file, "--listen", "127.0.0.1:0", "--reason-on-stdout"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, testing::StartsWith(file + ": "));
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Serve, RefusesAWrongCall) {
  expect_refusal(run_sinew({"serve"}), 2, "--play");
  expect_refusal(run_sinew({"serve", "--play", "a.c3d", "--listen", "0.0.0.0:0"}), 2, "loopback");
  expect_refusal(run_sinew({"watch", "ftp://127.0.0.1"}), 2, "ws://");
}

TEST_F(Serve, WatchSaysWhenThereIsNoServer) {
  const RawSocket nobody;
  expect_refusal(run_sinew({"watch", nobody.address()}), 1, "no server at " + nobody.address());
}

}  // namespace
}  // namespace sinew::test
