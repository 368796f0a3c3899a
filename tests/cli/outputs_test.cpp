#include <gmock/gmock.h>

#include <csignal>
#include <map>
#include <thread>

#include "formats/actor_file.hpp"
#include "formats/file.hpp"
#include "tests/support/process.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Outputs : public testing::Test {
 protected:
  Outputs() { create_directories(scratch_ / "in/day2"); }

  std::string at(const std::string& name) const { return scratch_ / name; }

  std::map<fs::path, std::string> all_files() const {
    std::map<fs::path, std::string> files;
    for (const auto& entry : fs::recursive_directory_iterator(scratch_.path()))
      files[entry.path()] = entry.is_directory() ? "" : contents(entry.path());
    return files;
  }

  static void expect_done(const std::vector<std::string>& call) {
    const Outcome outcome = run_sinew(call);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }

  void expect_refused(const std::vector<std::string>& call, const std::string& name) const {
    const auto before = all_files();
    const Outcome outcome = run_sinew(call);
    EXPECT_EQ(outcome.status, 1) << call[0] << ' ' << name;
    EXPECT_THAT(outcome.err, HasSubstr(name + ": "));
    EXPECT_TRUE(all_files() == before) << call[0] << ' ' << name;
  }

  // Ann and Bob, two metres apart.
  void write_duel(const std::string& name) const {
    const MarkerTake& one = take_.markers;
    MarkerTake both{one.rate, {1}, {}, one.frame_count};
    for (const char* who : {"Ann:", "Bob:"}) {
      for (const std::string& marker : one.names) both.names.push_back(who + marker);
    }
    for (std::size_t f = 0; f < one.frame_count; ++f) {
      for (const double x : {0, 2}) {
        for (const Sample& point : one.frame(f)) both.samples.emplace_back(*point + Vec3(x, 0, 0));
      }
    }
    write_marker_file(at(name), {.take = both});
  }

  Scratch scratch_;
  SyntheticTake take_{1};
};

TEST_F(Outputs, RawTakesInTheOutputFolderAreKeptAndEarlierResultsAreMadeAgain) {
  take_.write(at("in/a.c3d"));
  for (int run = 0; run < 2; ++run) expect_done({"clean", at("in"), "-o", at("in/cleaned")});
  EXPECT_FALSE(exists(scratch_ / "in/cleaned/cleaned"));
  SyntheticTake(2).write(at("in/day2/a.c3d"));
  expect_refused({"clean", at("in"), "-o", at("in/day2")}, "day2/a.c3d");
  fs::copy_file(at("in/day2/a.c3d"), at("in/cleaned/a.c3d"), fs::copy_options::overwrite_existing);
  expect_refused({"clean", at("in"), "-o", at("in/cleaned")}, "cleaned/a.c3d");
}

TEST_F(Outputs, NoInputIsReplacedWhateverLeadsToIt) {
  const std::string walk = take_.write(at("walk.csv"));
  expect_done({"retarget", walk, "--character", "brute", "-o", at("hero.fbx")});
  fs::create_symlink("hero.fbx", at("link.fbx"));
  for (const char* name : {"hero.fbx", "link.fbx", "in/../hero.fbx"})
    expect_refused({"retarget", walk, "--character", at("hero.fbx"), "-o", at(name)}, name);
  expect_refused({"solve", walk, "-o", walk}, "walk.csv");
  scratch_.write("walk.corrections.toml", "version = 1\n");
  expect_refused({"subject", walk, "-o", at("walk.corrections.toml")}, "walk.corrections.toml");
  scratch_.write("scene.toml", "version = 1\n[[clip]]\ntake = 'walk.csv'\n");
  expect_refused({"edit", at("scene.toml"), "-o", walk}, "walk.csv");
  expect_refused({"clean", walk, "-o", at("a.trc"), "--report", at("a.trc.filled.json")},
                 "a.trc.filled.json");
  scratch_.write("fight.sinew", "a take");
  expect_refused({"takes", at("in"), "--notes", at("fight.sinew")}, "fight.sinew");
}

TEST_F(Outputs, AnActorMayBeFittedAgainInItsOwnFile) {
  write_actor(at("ann.toml"), take_.actor);
  expect_done(
      {"subject", take_.write(at("a.c3d")), "--from", at("ann.toml"), "-o", at("ann.toml")});
}

TEST_F(Outputs, AnActorsFileIsNotAnotherTakes) {
  write_duel("in/duel.trc");
  take_.write(at("in/duel-2.trc"));
  expect_done({"solve", at("in"), "-o", at("out")});
  EXPECT_TRUE(exists(scratch_ / "out/duel-Bob.bvh") && exists(scratch_ / "out/duel-2.bvh"));
  take_.write(at("in/duel-Ann.trc"));
  expect_refused({"solve", at("in"), "-o", at("again")}, "duel-Ann.bvh");
}

TEST_F(Outputs, ABatchClipDoesNotReplaceAnothersSource) {
  expect_done({"solve", take_.write(at("a.c3d")), "-o", at("b.bvh")});
  const std::string batch = scratch_.write("d.toml", R"(version = 1
defaults.character = "brute"
clip = [{ take = "a.c3d", output = "b.bvh" }, { take = "b.bvh", output = "c.bvh" }])");
  expect_refused({"batch", batch}, "b.bvh");
}

TEST_F(Outputs, AStageReplacesOnlyAnEarlierSimulation) {
  const std::string walk = SyntheticTake(0.3).write(at("walk.c3d"));
  const auto film = [&](const std::string& folder, std::vector<std::string> more = {}) {
    more.insert(more.begin(), {"simulate", walk, "-o", at(folder), "--cameras", "2"});
    return more;
  };
  expect_refused(film("stage", {"--truth", walk}), "walk.c3d");
  scratch_.write("in/rig.toml", "# Calibrated on Monday\n");
  expect_refused(film("in"), "in/rig.toml");

  expect_done(film("stage", {"--own-clocks", "--truth", at("stage/truth.c3d")}));
  EXPECT_TRUE(exists(scratch_ / "stage/cam_01.times.csv"));
  expect_done(film("stage"));
  EXPECT_FALSE(exists(scratch_ / "stage/cam_01.times.csv"));

  expect_done({"centroids", "--rig", at("stage/rig.toml"), "-o", at("spots")});
  expect_refused({"centroids", "--rig", at("stage/rig.toml"), "-o", at("in")}, "in/rig.toml");
  expect_refused({"reconstruct", "--rig", at("spots/rig.toml"), "-o", at("spots/cam_02.csv")},
                 "cam_02.csv");
}

TEST_F(Outputs, AReplacedFileKeepsItsModeAndItsLink) {
  constexpr fs::perms kMode =
      fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  permissions(scratch_.write("real.txt", "before"), kMode);
  fs::create_symlink("real.txt", at("link.txt"));
  write_file(at("link.txt"), "after");
  EXPECT_TRUE(is_symlink(scratch_ / "link.txt"));
  EXPECT_EQ(contents(at("real.txt")), "after");
  EXPECT_EQ(status(scratch_ / "real.txt").permissions(), kMode);
}

TEST_F(Outputs, ASignalLeavesNothingBehind) {
  const auto before = all_files();
  Process filming({program("sinew"), "simulate", "performer", "-o", at("stage")});
  const auto has_video = [&] {
    const fs::recursive_directory_iterator files(scratch_.path());
    return std::any_of(begin(files), end(files),
                       [](const auto& file) { return file.path().extension() == ".avi"; });
  };
  while (!has_video()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  filming.signal(SIGTERM);
  EXPECT_EQ(filming.wait().status, 128 + SIGTERM);
  EXPECT_EQ(all_files().size(), before.size());
}

}  // namespace
}  // namespace sinew::test
