#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "formats/bvh/bvh.hpp"
#include "formats/marker_file.hpp"
#include "formats/marker_sets.hpp"
#include "sim/performer.hpp"
#include "tests/support/process.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

class SolveCommand : public testing::Test {
 protected:
  // Writes a take with one actor for each prefix, three metres apart.
  std::string write_take(const std::vector<std::string>& prefixes) {
    const MarkerTake one = record_markers(actor, truth, 0.0005, 1);
    MarkerFile file{.take = {.rate = one.rate, .start = {101}, .frame_count = one.frame_count}};
    for (const std::string& prefix : prefixes) {
      for (const std::string& name : one.names) file.take.names.push_back(prefix + name);
    }
    for (std::size_t f = 0; f < one.frame_count; ++f) {
      for (std::size_t i = 0; i < prefixes.size(); ++i) {
        for (const Sample& sample : one.frame(f))
          file.take.samples.emplace_back(*sample + Vec3(3 * static_cast<double>(i), 0, 0));
      }
    }
    write_marker_file(folder / "take.c3d", file);
    return folder / "take.c3d";
  }

  Scratch folder;
  Actor actor = make_actor(built_in_marker_set("CMU"));
  Motion truth = perform(actor.skeleton, 60, 1);
};

TEST_F(SolveCommand, WritesTheMotionAndItsReport) {
  const Outcome outcome = run_sinew(
      {"solve", write_take({""}), "-o", folder / "out.bvh", "--report", folder / "r.json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Motion motion = read_bvh(folder / "out.bvh");
  ASSERT_EQ(motion.frames.size(), truth.frames.size());
  const auto hand = [](const Motion& of) {
    return world_from_joint(of.skeleton, of.frames[800].pose, of.skeleton.index_of("RightHand"))
        .translation;
  };
  EXPECT_LT((hand(motion) - hand(truth)).norm(), 0.01);

  const auto report = nlohmann::json::parse(contents(folder / "r.json"));
  EXPECT_GT(report["us_per_frame"], 0);
  EXPECT_NEAR(report["mean_residual_mm"], 0.9, 0.4);
  EXPECT_GT(report["p95_residual_mm"], report["mean_residual_mm"]);
  EXPECT_EQ(report["markers"].size(), 41U);
  EXPECT_EQ(report["actors"][0]["marker_set"], "CMU");
  EXPECT_GE(report["actors"][0]["contacts"][0]["first_frame"], 101);
}

TEST_F(SolveCommand, UsesASavedActorLive) {
  const std::string take = write_take({"Ana:"});
  ASSERT_EQ(run_sinew({"subject", take, "-o", folder / "{actor}.toml"}).status, 0);
  const Outcome outcome = run_sinew({"solve", "--subject", folder / "Ana.toml", take, "--live",
                                     "-o", folder / "out.bvh", "--report", folder / "r.json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const auto report = nlohmann::json::parse(contents(folder / "r.json"));
  EXPECT_EQ(report["actors"][0]["fit_s"], 0);
  EXPECT_LT(report["mean_residual_mm"], 6);
}

TEST_F(SolveCommand, SolvesEachActorAndKeepsTheirNamesAsText) {
  const std::string take = write_take({"../<b>:", "Bo:"});
  ASSERT_EQ(
      run_sinew({"solve", take, "-o", folder / "out.bvh", "--report", folder / "r.html"}).status,
      0);
  EXPECT_TRUE(exists(folder / "out-____b_.bvh"));
  EXPECT_NEAR(read_bvh(folder / "out-Bo.bvh").frames[0].pose.root_position.x(),
              truth.frames[0].pose.root_position.x() + 3, 0.02);
  const std::string page = contents(folder / "r.html");
  EXPECT_THAT(page, testing::AllOf(HasSubstr("Bo: joint angles"), HasSubstr("<path"),
                                   testing::Not(HasSubstr("<b>"))));

  EXPECT_EQ(run_sinew({"solve", take, "--actor", "Bo", "-o", folder / "one.bvh"}).status, 0);
  EXPECT_TRUE(exists(folder / "one.bvh"));
  EXPECT_THAT(run_sinew({"solve", take, "--actor", "Cy", "-o", folder / "x.bvh"}).err,
              HasSubstr("no actor named Cy"));
}

TEST_F(SolveCommand, ABadFileGetsOneLineAndNoOutput) {
  const std::string whole = contents(write_take({""}));
  for (const auto& path :
       {folder / "missing.c3d", folder.write("empty.c3d", ""),
        folder.write("text.c3d", std::string(2000, 'x')),
        folder.write("cut.c3d", whole.substr(0, 300)), folder.write("take.xyz", whole)}) {
    const Outcome outcome = run_sinew({"solve", path, "-o", folder / "out.bvh"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(path.filename()));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
    EXPECT_FALSE(exists(folder / "out.bvh"));
  }
  EXPECT_EQ(run_sinew({"solve", folder / "take.c3d", "-o", folder / "out.txt"}).status, 2);
}

}  // namespace
}  // namespace sinew::test
