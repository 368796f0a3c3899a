#include <sys/resource.h>

#include <csignal>

#include "core/math/rotation.hpp"
#include "formats/actor_file.hpp"
#include "formats/bvh/bvh.hpp"
#include "formats/calibration/rig_file.hpp"
#include "tests/service/service.hpp"

namespace sinew::test {
namespace {

class Recording : public ServiceTest {
 protected:
  Process& run_server(std::vector<std::string> words) {
    write_actor(scratch / "actor.toml", take.actor);
    if (words.empty()) words = {"--play", take.write(scratch / "walk.c3d")};
    words.insert(words.begin(), {"/usr/bin/env", "XDG_STATE_HOME=" + scratch.path().string(),
                                 program("sinew"), "serve", "--listen", "127.0.0.1:0", "--subject",
                                 scratch / "actor.toml", "--record", options.takes.folder});
    link = parse_watch_url(process.emplace(words).first_line());
    return *process;
  }

  static std::int64_t inputs_in(const TakeFile& file) {
    std::int64_t count = 0;
    file.read_inputs(0, file.frame_count(), [&](std::int64_t, const v1::Input&) { ++count; });
    return count;
  }

  std::optional<Process> process;
};

TEST_F(Recording, ATakeHasTheMarkersThatWereCapturedAndEveryCommandReadsIt) {
  options.record = true;
  serve();
  ASSERT_TRUE(eventually([&] { return frames_in("take_001") > 150; }));
  command(R"({"mark_take": {"text": "=jump, high"}})");
  stop();
  const MarkerFile file = read_marker_file(path_of("take_001"));
  EXPECT_EQ(file.take.names, take.markers.names);
  EXPECT_EQ(file.actors.size(), 1);
  for (const std::size_t frame : {0, 77, 150}) {
    EXPECT_LT((file.take.at(frame, 7).value() - *take.markers.at(frame, 7)).norm(), 1e-6);
  }
  const auto info = nlohmann::json::parse(run_sinew({"info", path_of("take_001"), "--json"}).out);
  EXPECT_EQ(info["finished"], true);
  EXPECT_NEAR(info["started_unix_s"].get<double>(), unix_seconds(), 100);
  EXPECT_THAT(info["timecode"].get<std::string>(), testing::MatchesRegex("[0-9]{2}(:[0-9]{2}){3}"));
  EXPECT_GE(info["remarks"].back()["frame"], 150);
  for (const auto& words :
       {std::vector<std::string>{"solve", path_of("take_001"), "-o", scratch / "a.bvh"},
        {"convert", path_of("take_001"), scratch / "a.bvh"}}) {
    ASSERT_EQ(run_sinew(words).status, 0);
    EXPECT_LT((read_bvh(scratch / "a.bvh").frames.at(100).pose.root_position -
               take.motion.frames[100].pose.root_position)
                  .norm(),
              0.02);
  }
  EXPECT_EQ(run_sinew({"takes", options.takes.folder, "--notes", scratch / "n.csv"}).status, 0);
  EXPECT_THAT(contents(scratch / "n.csv"), HasSubstr(",mark,,\"'=jump, high\"\r\n"));
}

TEST_F(Recording, NothingIsOverwrittenAndNoNameLeavesTheFolder) {
  serve();
  EXPECT_EQ(record("Szene 1 é", 5), "Szene 1 é");
  const std::string first = contents(path_of("Szene 1 é"));
  EXPECT_EQ(record("Szene 1 é", 5), "Szene 1 é_2");
  EXPECT_THAT(
      order(link, R"({"rename_take": {"take": "Szene 1 é_2", "name": "Szene 1 é"}})").error(),
      HasSubstr("already"));
  command(R"({"rename_take": {"take": "Szene 1 é_2", "name": "hero"}})");
  EXPECT_GE(frames_in("hero"), 5);
  EXPECT_EQ(contents(path_of("Szene 1 é")), first);
  for (const std::string name : {"../out", "a/b", "..", R"(a\\b)", R"(a\u0000b)"}) {
    EXPECT_THAT(order(link, R"({"start_take": {"name": ")" + name + "\"}}").error(),
                HasSubstr("cannot name"))
        << name;
  }
  std::filesystem::copy(path_of("hero"), scratch / "secret.sinew");
  EXPECT_EQ(client::http_request(link, "/v1/takes/..%2Fsecret/file").status, 400);
  EXPECT_EQ(client::http_request(link, "/v1/takes/hero/file").body, contents(path_of("hero")));
}

TEST_F(Recording, AfterAKillTheTakeOpensWithAllButItsLastMoment) {
  run_server({});
  Spectator viewer(link);
  const std::uint32_t seen =
      viewer.until([](const auto& update) { return update.frame().index() > 200; }).frame().index();
  process->signal(SIGKILL);
  process->wait();
  EXPECT_FALSE(TakeFile(path_of("take_001")).info().finished());
  EXPECT_GE(read_marker_file(path_of("take_001")).take.frame_count, seen - 60);
}

TEST_F(Recording, ASlowDiskIsAnnouncedAndOnlyFramesPastTheLimitAreLost) {
  options.record = true;
  options.takes.most_waiting_bytes = 200'000;
  serve();
  Spectator viewer(link);
  ASSERT_TRUE(eventually([&] { return frames_in("take_001") > 0; }));
  Database(path_of("take_001")).in_one_commit([&] {
    viewer.await_notice("frames_lost");
    for (int frame = 0; frame < 20; ++frame) viewer.frame();
    EXPECT_THAT(client::http_request(link, "/metrics").body, HasSubstr("kind=\"disk_"));
  });
  ASSERT_TRUE(eventually([&] { return !TakeFile(path_of("take_001")).info().losses().empty(); }));
  const std::int64_t so_far = frames_in("take_001");
  ASSERT_TRUE(eventually([&] { return frames_in("take_001") > so_far + 60; }));
  const v1::Answer stopped = order(link, R"({"stop_take": {}})");
  EXPECT_THAT(stopped.error(), HasSubstr("not saved whole"));
  EXPECT_THAT(stopped.warning(), HasSubstr("lost"));
  const TakeFile file(path_of("take_001"));
  const v1::TakeInfo info = file.info();
  std::int64_t lost = 0;
  for (const v1::Loss& loss : info.losses()) lost += loss.last() - loss.first() + 1;
  EXPECT_GT(info.losses(0).first(), 50);
  EXPECT_EQ(inputs_in(file) + lost, file.frame_count());
}

TEST_F(Recording, AFullDiskLosesNothingIfRoomIsMade) {
  const pid_t server = run_server({}).id();
  Spectator viewer(link);
  ASSERT_TRUE(eventually([&] { return frames_in("take_001") > 0; }));
  rlimit size{std::filesystem::file_size(path_of("take_001")) + 50'000, RLIM_INFINITY};
  ASSERT_EQ(prlimit(server, RLIMIT_FSIZE, &size, nullptr), 0);
  viewer.await_notice("disk_failed");
  for (int frame = 0; frame < 60; ++frame) viewer.frame();
  size.rlim_cur = RLIM_INFINITY;
  ASSERT_EQ(prlimit(server, RLIMIT_FSIZE, &size, nullptr), 0);
  viewer.await_notice("disk_failed", false);
  const std::uint32_t seen = viewer.frame().index();
  process->signal(SIGTERM);
  EXPECT_EQ(process->wait().status, 0);
  const TakeFile file(path_of("take_001"));
  EXPECT_TRUE(file.info().finished());
  EXPECT_GT(file.frame_count(), seen);
  EXPECT_EQ(inputs_in(file), file.frame_count());
}

TEST_F(Recording, WhatTheDiskNeverTakesIsRescuedAtTheEnd) {
  run_server({});
  ASSERT_TRUE(eventually([&] { return frames_in("take_001") > 0; }));
  Outcome outcome;
  Database(path_of("take_001")).in_one_commit([&] {
    Spectator(link).await_notice("disk_slow");
    process->signal(SIGTERM);
    outcome = process->wait();
  });
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("take_001-rescued.sinew"));
  const TakeFile rest(scratch / "sinew/rescued/take_001-rescued.sinew");
  EXPECT_EQ(inputs_in(TakeFile(path_of("take_001"))) + inputs_in(rest), rest.frame_count());
  EXPECT_EQ(read_marker_file(rest.path()).take.names, take.markers.names);
}

TEST_F(Recording, CentroidsAreSolvedAgainWithABetterCalibration) {
  const SyntheticTake filmed(1, 30);
  ASSERT_EQ(
      run_sinew({"simulate", filmed.write(scratch / "f.c3d"), "-o", scratch / "stage"}).status, 0);
  Rig wrong = read_rig(scratch / "stage/rig.toml");
  for (Camera& camera : wrong.cameras) camera.camera_from_world.translation *= 1.05;
  write_rig(scratch / "wrong.toml", wrong);
  run_server({"--rig", scratch / "wrong.toml"});
  ASSERT_TRUE(eventually([&] { return frames_in("take_001") > 15; }));
  EXPECT_THAT(client::http_request(link, "/metrics").body,
              HasSubstr("sinew_camera_healthy{camera=\"" + wrong.cameras[0].name));
  command(R"({"stop_take": {}})");
  const auto residual_m = [&](std::vector<std::string> words) {
    words.insert(words.begin(), {"reconstruct", path_of("take_001"), "-o", scratch / "p.c3d"});
    EXPECT_EQ(run_sinew(words).status, 0);
    double nearest = INFINITY;
    const MarkerTake points = read_marker_file(scratch / "p.c3d").take;
    for (const Vec3& point : seen_points(points.frame(0))) {
      nearest = std::min(nearest, (point - *filmed.markers.at(0, 0)).norm());
    }
    return nearest;
  };
  EXPECT_GT(residual_m({}), 0.01);
  EXPECT_LT(residual_m({"--rig", scratch / "stage/rig.toml"}), 0.001);
}

TEST_F(Recording, MarkersThatOnlyOneCameraSawCountInTheSolve) {
  SyntheticTake filmed(2, 30);
  // The rig has the take's axes.
  transform(filmed.markers, about(Vec3::UnitX(), kPi / 2).toRotationMatrix());
  write_actor(scratch / "actor.toml", filmed.actor);
  ASSERT_EQ(run_sinew({"simulate", filmed.write(scratch / "f.c3d"), "--cameras", "4", "-o",
                       scratch / "volume"})
                .status,
            0);
  run_server({"--rig", scratch / "volume/rig.toml", "--subject", scratch / "actor.toml"});
  ASSERT_TRUE(eventually([&] { return frames_in("take_001") > 40; }));
  command(R"({"stop_take": {}})");
  const Outcome outcome =
      run_sinew({"solve", path_of("take_001"), "--subject", scratch / "actor.toml", "-o",
                 scratch / "a.bvh", "--report", scratch / "a.json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const auto report = nlohmann::json::parse(contents(scratch / "a.json"));
  EXPECT_GT(report["actors"][0]["rays_used"], 5);
  EXPECT_LT(report["mean_residual_mm"], 2);
}

TEST_F(Recording, AStageThatFailsDoesNotEndTheTake) {
  options.record = true;
  class NoActors final : public Input {
   public:
    double rate() const override { return 120; }
    void start(Sink sink) override {
      for (int index = 0; index < 5; ++index) {
        sink(LabelledFrame{.stamp = {index}, .strays = {Vec3::Ones()}}, Clock::now());
      }
    }
  };
  serve(std::make_unique<NoActors>());
  Spectator(link).await_notice("stage_failed");
  stop();
  EXPECT_EQ(inputs_in(TakeFile(path_of("take_001"))), 5);
}

TEST_F(Recording, ADamagedOrNewerTakeIsRefusedByName) {
  serve();
  record("a", 100);
  const std::string whole = contents(path_of("a"));
  Database(path_of("a")).run_script("PRAGMA user_version = 2");
  for (const auto& [file, cause] :
       {std::pair{path_of("a"), "version 2"},
        {scratch.write("cut.sinew", whole.substr(0, whole.size() / 2)), "malformed"},
        {scratch.write("text.sinew", "some text"), "not a database"},
        {scratch.write("empty.sinew", ""), "empty"}}) {
    const std::filesystem::path path = file;
    EXPECT_THAT([&] { read_marker_file(path); }, ThrowsMessage<FileError>(testing::AllOf(
                                                     HasSubstr(path.string()), HasSubstr(cause))));
  }
  EXPECT_THAT(client::http_request(link, "/v1/takes").body,
              HasSubstr(R"("error":"this is a take of version 2)"));
}

}  // namespace
}  // namespace sinew::test
