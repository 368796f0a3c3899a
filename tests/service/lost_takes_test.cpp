#include <sys/resource.h>

#include <csignal>
#include <fstream>

#include "formats/actor_file.hpp"
#include "formats/take/take_contents.hpp"
#include "server/takes/take_folder.hpp"
#include "tests/service/service.hpp"

namespace sinew::test {
namespace {

namespace fs = std::filesystem;

class LostTakes : public ServiceTest {
 protected:
  // It is recording take_001 when this returns.
  void run_server(const std::string& memory_mb = "1000") {
    write_actor(scratch / "actor.toml", take.actor);
    create_directory(temporary);
    process.emplace(std::vector<std::string>{
        "/usr/bin/env", "TMPDIR=" + temporary.string(), "XDG_STATE_HOME=" + scratch.path().string(),
        program("sinew"), "serve", "--listen", "127.0.0.1:0", "--subject", scratch / "actor.toml",
        "--record", options.takes.folder, "--record-memory", memory_mb, "--play",
        take.write(scratch / "walk.c3d")});
    link = parse_watch_url(process->first_line());
    ASSERT_TRUE(eventually([&] { return frames_in("take_001") > 30; }));
  }

  void limit_file_size(rlim_t bytes) const {
    const rlimit size{bytes, RLIM_INFINITY};
    ASSERT_EQ(prlimit(process->id(), RLIMIT_FSIZE, &size, nullptr), 0);
  }

  Outcome control_stop() const { return run_sinew({"control", "stop", "--server", link.text()}); }

  static std::set<std::int64_t> frames_of(const fs::path& path) {
    std::set<std::int64_t> frames;
    const TakeFile file(path);
    file.read_inputs(0, file.frame_count(),
                     [&](std::int64_t frame, const v1::Input&) { frames.insert(frame); });
    return frames;
  }

  // It is finished, has every frame, and more than `least` of them.
  void expect_whole(const std::string& name, std::int64_t least) const {
    const TakeFile file(path_of(name));
    EXPECT_TRUE(file.info().finished());
    EXPECT_GT(file.frame_count(), least);
    EXPECT_EQ(frames_of(file.path()).size(), file.frame_count());
    EXPECT_EQ(read_marker_file(file.path()).take.names, take.markers.names);
  }

  fs::path temporary = scratch / "tmp";
  fs::path lasting = scratch / "sinew/rescued";
  std::optional<Process> process;
};

TEST_F(LostTakes, ATakeWhoseFileIsTakenAwayGoesOnWholeInANewOne) {
  serve();
  const fs::path folder = options.takes.folder;
  const std::map<std::string, std::function<void(const std::string&)>> mishaps{
      {"deleted", [&](const auto& name) { remove(path_of(name)); }},
      {"moved", [&](const auto& name) { rename(path_of(name), scratch / "away.sinew"); }},
      {"renamed", [&](const auto& name) { rename_take(folder, name, "hero"); }},
      {"replaced", [&](const auto& name) { rename(scratch.write("other", "x"), path_of(name)); }},
      {"folder moved", [&](const auto&) { rename(folder, scratch / "yesterday"); }},
      {"folder deleted", [&](const auto&) {
         rename(folder, scratch / "bin");
         remove_all(scratch / "bin");
       }}};
  for (const auto& [name, mishap] : mishaps) {
    SCOPED_TRACE(name);
    command(R"({"start_take": {"name": ")" + name + "\"}}");
    command(R"({"mark_take": {"text": "action"}})");
    ASSERT_TRUE(eventually([&] { return frames_in(name) > 20; }));
    const v1::TakeInfo before = TakeFile(path_of(name)).info();
    mishap(name);
    const std::string next = name + "-recovered";
    ASSERT_TRUE(eventually([&] { return frames_in(next) > before.frames() + 20; }));
    const v1::Answer stopped = command(R"({"stop_take": {}})");
    EXPECT_EQ(stopped.take(), next);
    EXPECT_THAT(stopped.warning(), HasSubstr(next + ".sinew"));
    expect_whole(next, before.frames());
    const TakeFile file(path_of(next));
    EXPECT_EQ(file.header().started_unix_s, before.started_unix_s());
    EXPECT_EQ(std::ranges::count(file.remarks(), "mark", &v1::Remark::kind), 1);
  }
  expect_whole(record("later", 10), 9);
}

TEST_F(LostTakes, AfterItsFileIsOverwrittenATakeSaysWhatIsLostAndKeepsTheRest) {
  run_server();
  const std::int64_t written = frames_in("take_001");
  const std::string rubbish(100'000, 'x');
  // A commit that is under way may write over it again.
  ASSERT_TRUE(eventually([&] {
    std::ofstream(path_of("take_001")) << rubbish;
    return exists(path_of("take_001-recovered"));
  }));
  const Outcome stopped = control_stop();
  EXPECT_EQ(stopped.status, 1);
  EXPECT_THAT(stopped.err, HasSubstr("frames were lost"));
  const v1::TakeInfo info = TakeFile(path_of("take_001-recovered")).info();
  ASSERT_EQ(info.losses_size(), 1);
  EXPECT_GE(info.losses(0).last() + 1, written);
  EXPECT_EQ(frames_of(path_of("take_001-recovered")).size() + info.losses(0).last() + 1,
            info.frames());
}

TEST_F(LostTakes, AStuckTakeSaysSoHoldsUpNoOtherAndIsSavedLater) {
  run_server();
  Database(path_of("take_001")).in_one_commit([&] {
    const Outcome stopped = control_stop();
    EXPECT_EQ(stopped.status, 1);
    EXPECT_THAT(stopped.err, HasSubstr("take_001 is stopped, but not saved"));
    expect_whole(record("next", 20), 19);
  });
  ASSERT_TRUE(eventually([&] { return TakeFile(path_of("take_001")).info().finished(); }));
  expect_whole("take_001", 30);
  EXPECT_TRUE(!exists(lasting) || is_empty(lasting));
}

TEST_F(LostTakes, MoreThanTheMemoryHoldsWaitsInTheStateFolderAndComesBack) {
  run_server("1");
  // No journal can be made while a folder has its name.
  const fs::path obstacle = path_of("take_001") += "-journal";
  std::error_code busy;
  ASSERT_TRUE(eventually([&] { return create_directory(obstacle, busy); }));
  const fs::path rescue = lasting / "take_001-rescued.sinew";
  ASSERT_TRUE(eventually([&] { return file_size(rescue, busy) > 2'000'000 && !busy; }));
  command(R"({"mark_take": {"text": "meanwhile"}})");
  const std::int64_t rescued = TakeFile(rescue).frame_count();
  EXPECT_EQ(status(rescue).permissions(), fs::perms(0600));
  EXPECT_TRUE(is_empty(temporary));
  remove(obstacle);
  ASSERT_TRUE(eventually([&] { return is_empty(lasting); }));
  EXPECT_EQ(control_stop().status, 0);
  expect_whole("take_001", rescued);
  const std::vector<v1::Remark> remarks = TakeFile(path_of("take_001")).remarks();
  EXPECT_EQ(std::ranges::count(remarks, "meanwhile", &v1::Remark::text), 1);
}

TEST_F(LostTakes, WhenTheStateFolderFailsTooFramesGoToTheTemporaryOneAndAllComeBack) {
  run_server();
  // Makes a file refuse rows, and waits until they are in the next.
  const auto obstruct = [](const fs::path& file, const fs::path& next) {
    fs::path obstacle = fs::path(file) += "-journal";
    std::error_code busy;
    EXPECT_TRUE(eventually([&] { return create_directory(obstacle, busy); }));
    EXPECT_TRUE(eventually([&] { return file_size(next, busy) > 200'000 && !busy; }));
    return obstacle;
  };
  const fs::path first = lasting / "take_001-rescued.sinew";
  const fs::path second = temporary / "take_001-rescued.sinew";
  const std::array obstacles{obstruct(path_of("take_001"), first), obstruct(first, second)};
  Spectator(link).until([&](const v1::Update& update) {
    const auto& notices = update.status().notices();
    const auto found = std::ranges::find(notices, "disk_failed", &v1::Notice::kind);
    if (found == notices.end()) return false;
    EXPECT_EQ(found->text().find('/' + scratch.path().filename().string()), std::string::npos);
    return true;
  });
  const std::int64_t rescued = TakeFile(second).frame_count();
  for (const fs::path& obstacle : obstacles) remove(obstacle);
  ASSERT_TRUE(eventually([&] { return is_empty(lasting) && is_empty(temporary); }));
  EXPECT_EQ(control_stop().status, 0);
  expect_whole("take_001", rescued);
}

TEST_F(LostTakes, WithNoRoomAnywhereTheFirstSignalWaitsForSome) {
  run_server();
  Spectator viewer(link);
  limit_file_size(20'000);
  viewer.await_notice("disk_failed");
  const std::uint32_t seen = viewer.frame().index();
  process->signal(SIGTERM);
  ASSERT_TRUE(
      eventually([&] { return process->errors().find("waiting for room") != std::string::npos; }));
  limit_file_size(RLIM_INFINITY);
  EXPECT_EQ(process->wait().status, 0);
  expect_whole("take_001", seen);
}

TEST_F(LostTakes, WithNoRoomAnywhereASecondSignalGivesUpAndSaysSo) {
  run_server();
  limit_file_size(20'000);
  Spectator(link).await_notice("disk_failed");
  process->signal(SIGTERM);
  ASSERT_TRUE(
      eventually([&] { return process->errors().find("waiting for room") != std::string::npos; }));
  process->signal(SIGTERM);
  const Outcome outcome = process->wait();
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("are lost"));
  EXPECT_GT(frames_of(path_of("take_001")).size(), 30);
}

TEST_F(LostTakes, NoTakeGetsTheNameOfAJournalThatIsLeftOver) {
  serve();
  scratch.write("takes/old.sinew-journal", "of a take that was moved");
  EXPECT_EQ(record("old", 5), "old_2");
  EXPECT_THAT(order(link, R"({"rename_take": {"take": "old_2", "name": "old"}})").error(),
              HasSubstr("journal"));
}

TEST_F(LostTakes, CorrectionsStayWithTheirOwnTake) {
  serve();
  record("a", 5);
  scratch.write("takes/a.corrections.toml", "version = 1");
  command(R"({"rename_take": {"take": "a", "name": "b"}})");
  EXPECT_EQ(contents(scratch / "takes/b.corrections.toml"), "version = 1");
  remove(path_of("b"));
  EXPECT_EQ(record("b", 5), "b_2");
}

TEST_F(LostTakes, AnUnreadableTakeHasARowAmongTheNotesAndTextStaysText) {
  serve();
  record("-b", 5);
  command(R"({"add_note": {"take": "-b", "text": "\t=1+1", "author": "@me"}})");
  scratch.write("takes/a.sinew", "some text");
  fs::create_symlink("loop.sinew", path_of("loop"));
  const Outcome outcome = run_sinew({"takes", options.takes.folder, "--notes", scratch / "n.csv"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("a.sinew: file is not a database"));
  for (const std::string& csv :
       {contents(scratch / "n.csv"), client::http_request(link, "/v1/notes.csv").body}) {
    EXPECT_THAT(csv, HasSubstr("\r\na,,,,unreadable,,file is not a database\r\n"));
    EXPECT_THAT(csv, testing::ContainsRegex("\n'-b,no,0,[0-9:]+,note,'@me,' =1\\+1\r"));
  }
}

}  // namespace
}  // namespace sinew::test
