#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "formats/bvh/bvh.hpp"
#include "tests/formats/file_checks.hpp"
#include "tests/support/process.hpp"
#include "tests/support/rigs.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class ManyTakes : public testing::Test {
 protected:
  ManyTakes() {
    create_directories(scratch_ / "takes/day 2");
    SyntheticTake take(4);
    take.write(scratch_ / "takes/sound.c3d");
    take.markers.names[0] = "<b>";
    for (std::size_t f = 0; f < 240; ++f) {
      if (f >= 50 && f < 70) take.markers.at(f, 0).reset();
      if (f >= 100 && f < 200) take.markers.at(f, 5).reset();
    }
    take.write(scratch_ / "takes/day 2/gappy.trc");
  }

  std::string at(const std::string& name) const { return scratch_ / name; }
  // "take: status" of each row of the ranking.
  std::vector<std::string> ranking() const {
    std::vector<std::string> rows;
    const auto report = nlohmann::json::parse(contents(at("r.json")));
    for (const auto& row : report["takes"])
      rows.push_back(row["take"].get<std::string>() + ": " + row["status"].get<std::string>());
    return rows;
  }

  Scratch scratch_;
};

TEST_F(ManyTakes, AFolderGoesOnPastABadFileAndIsRanked) {
  scratch_.write("takes/broken.c3d", "not a take");
  const std::string given = contents(at("takes/day 2/gappy.trc"));
  const Outcome outcome = run_sinew(
      {"clean", at("takes"), "-o", at("out"), "--max-gap", "1", "--report", at("r.json")});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("1 of 3 takes failed"));
  EXPECT_THAT(ranking(),
              ElementsAre("broken.c3d: failed", "day 2/gappy.trc: done", "sound.c3d: done"));
  EXPECT_LT(outcome.out.find("gappy"), outcome.out.find("sound"));
  EXPECT_TRUE(read_marker_file(at("out/day 2/gappy.trc")).take.at(60, 0));
  EXPECT_THAT(contents(at("out/day 2/gappy.trc.filled.json")), HasSubstr("\"last_frame\": 70"));
  EXPECT_EQ(contents(at("takes/day 2/gappy.trc")), given);
}

TEST_F(ManyTakes, NoTakeIsOverwritten) {
  EXPECT_THAT(run_sinew({"clean", at("takes"), "-o", at("takes")}).err,
              HasSubstr("one of the takes"));
  EXPECT_THAT(run_sinew({"clean", at("takes/sound.c3d"), "-o", at("takes/sound.c3d")}).err,
              HasSubstr("the input too"));
  EXPECT_EQ(run_sinew({"solve", at("takes"), "-o", at("all.bvh")}).status, 2);
}

TEST_F(ManyTakes, SolveAndRetargetTakeAFolder) {
  ASSERT_EQ(run_sinew({"solve", at("takes"), "--clean", "-o", at("solved")}).status, 0);
  EXPECT_EQ(read_bvh(at("solved/day 2/gappy.bvh")).frames.size(), 240);
  ASSERT_EQ(
      run_sinew({"retarget", at("solved"), "--character", "brute", "-o", at("game/{take}.fbx")})
          .status,
      0);
  EXPECT_THAT(contents(at("game/sound.fbx")), testing::StartsWith("Kaydara"));
}

TEST_F(ManyTakes, CorrectionsBesideATakeAreFollowedWithoutBeingAskedFor) {
  SyntheticTake take(4);
  std::vector<std::string>& names = take.markers.names;
  std::iter_swap(std::ranges::find(names, "LWRA"), std::ranges::find(names, "RWRA"));
  take.write(at("crossed.c3d"));
  scratch_.write("crossed.corrections.toml",
                 "version = 1\n[[correction]]\ndo = 'swap'\nmarker = 'LWRA'\nwith = 'RWRA'\n");
  for (const std::string command : {"solve", "retarget"}) {
    const auto result_of = [&](const std::string& name) {
      std::vector<std::string> call{command, at(name), "-o", at("a.bvh")};
      if (command == "retarget") call.insert(call.end(), {"--character", "brute"});
      EXPECT_EQ(run_sinew(call).status, 0);
      return joint_paths(read_bvh(at("a.bvh")));
    };
    const MarkerTake sound = result_of("takes/sound.c3d");
    const MarkerTake mended = result_of("crossed.c3d");
    for (std::size_t j = 0; j < sound.names.size(); ++j)
      EXPECT_LT((*sound.at(120, j) - *mended.at(120, j)).norm(), 0.0005)
          << command << sound.names[j];
  }
}

TEST_F(ManyTakes, TheReportShowsEachRepair) {
  ASSERT_EQ(
      run_sinew({"clean", at("takes/day 2/gappy.trc"), "-o", at("a.c3d"), "--report", at("r.html")})
          .status,
      0);
  const std::string page = contents(at("r.html"));
  EXPECT_THAT(page, HasSubstr("fill of &#60;b&#62;, frames 51 to 70"));
  EXPECT_THAT(page, testing::Not(testing::AnyOf(HasSubstr("<b>"), HasSubstr("nan"))));
}

constexpr const char* kDelivery = R"(version = 1
[defaults]
character = "sprinter"
output = "delivery/{name}.bvh"
clean = true
[[clip]]
take = "takes/sound.c3d"
name = "Walk/in"
range = [11, 70]
[[clip]]
take = 'takes\day 2\gappy.trc'
fps = 30
)";

TEST_F(ManyTakes, ABatchRedoesOnlyWhatChanged) {
  const auto run = [&](const std::string& text) {
    const Outcome outcome =
        run_sinew({"batch", scratch_.write("b.toml", text), "--report", at("r.json")});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    std::vector<std::string> rows = ranking();
    std::ranges::sort(rows);
    return rows;
  };
  EXPECT_THAT(run(kDelivery), ElementsAre("Walk/in: done", "gappy: done"));
  EXPECT_EQ(read_bvh(at("delivery/Walk_in.bvh")).frames.size(), 60);
  EXPECT_NEAR(read_bvh(at("delivery/gappy.bvh")).rate, 30, 1e-3);
  EXPECT_THAT(run(kDelivery), ElementsAre("Walk/in: unchanged", "gappy: unchanged"));
  const std::string longer = replaced(kDelivery, "70]", "80]");
  EXPECT_THAT(run(longer), ElementsAre("Walk/in: done", "gappy: unchanged"));
  scratch_.write("takes/day 2/gappy.corrections.toml",
                 "version = 1\n[[correction]]\ndo = 'delete'\nmarker = 'LKNE'");
  EXPECT_THAT(run(longer), ElementsAre("Walk/in: unchanged", "gappy: done"));
  std::filesystem::remove(at("delivery/Walk_in.bvh"));
  EXPECT_THAT(run(longer), ElementsAre("Walk/in: done", "gappy: unchanged"));
}

TEST_F(ManyTakes, ABatchNoticesAFileThatOnlyItsCharacterNames) {
  TestGltf rig = make_rig({});
  rig.json["buffers"][0] = {{"uri", "hero.bin"}, {"byteLength", rig.binary.size()}};
  scratch_.write("hero.gltf", rig.json.dump());
  const auto status_with = [&](const std::string& buffer) {
    scratch_.write("hero.bin", buffer);
    const auto batch = scratch_.write("b.toml",
                                      "version = 1\nclip = [{ take = 'takes/sound.c3d', character "
                                      "= 'hero.gltf', output = 'a.glb' }]");
    EXPECT_EQ(run_sinew({"batch", batch, "--report", at("r.json")}).status, 0);
    return ranking().at(0);
  };
  EXPECT_EQ(status_with(rig.binary), "sound: done");
  EXPECT_EQ(status_with(rig.binary), "sound: unchanged");
  EXPECT_EQ(status_with(rig.binary + "more"), "sound: done");
}

TEST_F(ManyTakes, AFaultInABatchNamesItsLineBeforeAnyWork) {
  for (const auto& [from, to, cause] : {std::tuple{"fps", "rate", "line 12"},
                                        {"[11, 70]", "11", "line 9"},
                                        {"{name}", "clip", "line 10: the clip at line 6"},
                                        {"= true", "= 1", "line 5"}}) {
    EXPECT_THAT(run_sinew({"batch", scratch_.write("b.toml", replaced(kDelivery, from, to))}).err,
                HasSubstr(cause));
  }
  EXPECT_FALSE(exists(scratch_ / "delivery"));
}

}  // namespace
}  // namespace sinew::test
