#include "formats/character/character_file.hpp"
#include "platform/url.hpp"
#include "proto/stream.hpp"
#include "tests/service/service.hpp"

namespace sinew::test {
namespace {

class TakePlayback : public ServiceTest {
 protected:
  TakePlayback() {
    options.record = true;
    serve();
    EXPECT_TRUE(eventually([&] { return frames_in("take_001") > 200; }));
    command(R"({"stop_take": {}})");
    last = frames_in("take_001") - 1;
  }

  std::uint32_t last = 0;
};

TEST_F(TakePlayback, EachViewerSeeksPausesAndLoopsOnItsOwn) {
  Spectator held(link, "take=take_001&frame=140&paused=true");
  const v1::Frame frame = held.frame();
  EXPECT_EQ(frame.index(), 140);
  EXPECT_EQ(held.scene.name(), "take_001");
  EXPECT_NEAR(frame.actors(0).markers(3).position().z(), take.markers.at(140, 3)->z(), 1e-6);

  Spectator runner(link, "take=take_001&speed=4");
  runner.frame(last);
  runner.await_playback([](const auto& state) { return state.paused(); });
  runner.steer(R"({"loop": true, "paused": false, "speed": 1})");
  EXPECT_TRUE(runner
                  .until([&](const auto& update) {
                    return update.has_frame() && update.frame().index() < last;
                  })
                  .frame()
                  .cut());
  runner.steer(R"({"frame": 150, "speed": -1})");
  runner.await_playback([](const auto& state) { return state.speed() < 0; });
  std::uint32_t before = runner.frame().index();
  EXPECT_TRUE(eventually([&] {
    const std::uint32_t index = runner.frame().index();
    return index < std::exchange(before, index);
  }));

  held.steer(R"({"speed": 100})");
  EXPECT_THAT(held.until([](const auto& update) { return !update.playback().error().empty(); })
                  .playback()
                  .error(),
              HasSubstr("speed"));
  held.steer(R"({"frame": 3})");
  EXPECT_EQ(held.frame().index(), 3);
  EXPECT_THAT(Spectator(link, "take=none").until(&v1::Update::has_playback).playback().error(),
              HasSubstr("no take named"));
}

TEST_F(TakePlayback, AnyCharacterWearsItAndItsFileIsBesideTheStream) {
  Spectator viewer(link, "take=take_001&character=brute&frame=130&paused=true");
  const v1::Frame frame = viewer.frame();
  StreamDecoder decoder;
  const StreamScene scene = decoder.decode(viewer.scene);
  EXPECT_EQ(scene.actors.at(0).character->name, "Brute");
  EXPECT_NEAR(decoder.decode(frame).actors.at(0).character_pose->root_position.y(), 0.79, 0.05);
  const client::HttpReply file = client::http_request(link, scene.actors[0].character_file);
  EXPECT_EQ(read_character(scratch.write("brute.glb", file.body)).character.skin.triangles.size(),
            service->catalog().character("brute")->skin.triangles.size());
  EXPECT_EQ(client::http_request(
                link, "/v1/characters/" + percent_encoded((scratch / "brute.glb").string()))
                .status,
            404);
  viewer.steer(R"({"character": ""})");
  viewer.until(&v1::Update::has_scene);
  EXPECT_EQ(viewer.scene.actors(0).character().name(), "Mannequin");
}

TEST_F(TakePlayback, FollowersSeeWhatTheOperatorSteersAndTheLiveViewerSeesTheirNotes) {
  Spectator live(link);
  Spectator early(link, "review=true");
  live.frame();
  const std::string url = service->url();
  EXPECT_EQ(
      run_sinew({"control", "review", "take_001", "--frame", "77", "--pause", "--server", url})
          .status,
      0);
  early.frame(77);
  EXPECT_EQ(Spectator(link, "review=true").frame().index(), 77);
  command(R"({"review": {"frame": 5}})");
  early.frame(5);
  EXPECT_EQ(run_sinew({"control", "note", "take_001", "77", "knee \"pops\"", "--author", "Ann",
                       "--server", url})
                .status,
            0);
  EXPECT_EQ(live.until(&v1::Update::has_remarks).remarks().remarks(0).text(), "knee \"pops\"");
  EXPECT_EQ(run_sinew({"control", "circle", "take_001", "--server", url}).status, 0);
  EXPECT_THAT(run_sinew({"takes", "--server", url}).out, HasSubstr("circled"));
  EXPECT_THAT(client::http_request(link, "/v1/notes.csv").body,
              testing::ContainsRegex("take_001,yes,77,[0-9:]+,note,Ann,\"knee \"\"pops\"\"\""));
  EXPECT_THAT(
      order(link, R"({"add_note": {"take": "take_001", "frame": 99999, "text": "x"}})").error(),
      HasSubstr("has only"));
}

TEST_F(TakePlayback, WatchPrintsATakeOnceFromAServerWithNoInput) {
  Process server(
      {program("sinew"), "serve", "--takes", options.takes.folder, "--listen", "127.0.0.1:0"});
  const Outcome outcome = run_sinew({"watch", server.first_line() + "?take=take_001&speed=4"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("{\"frame\":{\"index\":" + std::to_string(last) + ","));
}

using SlowPipe = ServiceTest;

// The reader takes the scene and a frame, and then nothing for two seconds, or 240 frames.
TEST_F(SlowPipe, GetsThePresentFromWatchButAllOfATake) {
  serve();
  record("a", 100);
  const auto frames_through_pipe = [&](const std::string& query, const char* rest) {
    Process shell({"/bin/sh", "-c",
                   program("sinew") + " watch '" + service->url() + query +
                       "' | { grep -q -m1 '^{\"frame\"'; sleep 2; " + rest + "; }"});
    std::istringstream lines(shell.wait().out);
    std::vector<v1::Frame> frames;
    for (std::string line; std::getline(lines, line);) {
      v1::Update update;
      if (line.starts_with("{\"frame\"")) parse_json(line, update);
      if (update.has_frame()) frames.push_back(update.frame());
    }
    return frames;
  };
  const std::vector<v1::Frame> live = frames_through_pipe("", "head -n 4");
  ASSERT_GE(live.size(), 3);
  EXPECT_GT(live.back().index(), live.front().index() + 120);
  const std::vector<v1::Frame> played = frames_through_pipe("?take=a&speed=0.5", "cat");
  EXPECT_GT(played.size(), frames_in("a") / 2);
  EXPECT_EQ(played.back().index(), frames_in("a") - 1);
}

using DamagedPlayback = ServiceTest;

TEST_F(DamagedPlayback, AFrameThatIsDamagedWithinSendsItsViewerAwayAndStopsNothingElse) {
  serve();
  const TakeFile sound(path_of(record("sound", 10)));
  TakeRows rows = sound.rows(0, 10);
  // An actor whose first field never ends.
  for (TakeRows::Row& row : rows.frames) row.message = "\x2A\x02\x08\xFF";
  TakeFile(scratch.write("takes/damaged.sinew", ""), sound.header()).append(rows);
  for (const std::string query : {"format=json", "markers=false"})
    EXPECT_THAT([&] { Spectator(link, "take=damaged&" + query).frame(); },
                ThrowsMessage<std::runtime_error>(HasSubstr("not a Sinew update")));
  EXPECT_EQ(client::http_request(link, "/v1/takes/damaged/frames").status, 500);
  EXPECT_EQ(Spectator(link, "take=sound").frame().actors_size(), 1);
}

}  // namespace
}  // namespace sinew::test
