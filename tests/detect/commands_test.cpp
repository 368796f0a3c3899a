#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/math/up_axis.hpp"
#include "formats/actor_file.hpp"
#include "formats/marker_file.hpp"
#include "sim/point_cloud.hpp"
#include "tests/detect/strangers.hpp"
#include "tests/support/process.hpp"

namespace sinew::test {
namespace {

class CommandsOnACloud : public testing::Test {
 protected:
  void SetUp() override {
    transform(truth_, world_from_file(UpAxis::kPlusX).conjugate().toRotationMatrix());
    cloud_ = without_names(make_cloud(std::span(&truth_, 1), {.hidden = 2}));
    write_marker_file(points_, {.take = cloud_});
  }

  nlohmann::json run(std::vector<std::string> arguments) const {
    arguments.insert(arguments.end(), {"--report", scratch_ / "report.json"});
    const Outcome outcome = run_sinew(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(contents(scratch_ / "report.json"));
  }

  Scratch scratch_;
  std::filesystem::path points_ = scratch_ / "points.trc";
  MarkerTake truth_ = stranger(usual_set("Helen Hayes"), 2.5);
  MarkerTake cloud_;
};

TEST_F(CommandsOnACloud, LabelSaysWhichSetAndKeepsAWrongUnit) {
  transform(cloud_, 0.001 * Mat3::Identity());
  write_marker_file(scratch_ / "metres.c3d", {.take = cloud_, .unit = "mm"});
  const auto report = run({"label", scratch_ / "metres.c3d", "-o", scratch_ / "named.c3d"});
  EXPECT_EQ(report["actors"][0]["marker_set"], "Helen Hayes");
  EXPECT_GT(report["named_share"], 0.85);
  MarkerTake named = read_marker_file(scratch_ / "named.c3d").take;
  transform(named, 1000 * Mat3::Identity());
  EXPECT_GT(f1_by_name(truth_, named), 0.98);
}

TEST_F(CommandsOnACloud, LiveNamesNothingBeforeItHasSeenTheBody) {
  run({"label", points_, "--live", "-o", scratch_ / "named.trc"});
  const MarkerTake named = read_marker_file(scratch_ / "named.trc").take;
  EXPECT_EQ(count_seen(named.frame(10).first(25)), 0U);
  EXPECT_GT(count_seen(named.frame(70).first(25)), 20U);
}

TEST_F(CommandsOnACloud, SubjectAndSolveLabelByThemselves) {
  const auto subject = scratch_ / "actor.toml";
  EXPECT_EQ(run({"subject", points_, "-o", subject})["actors"][0]["names"], "recognised");
  EXPECT_EQ(read_actor(subject).markers.size(), 25U);

  // Numbers that are given anew in each frame are no names either.
  for (std::size_t c = 0; c < cloud_.names.size(); ++c) cloud_.names[c] = "M" + std::to_string(c);
  write_marker_file(points_, {.take = cloud_});
  const auto report = run({"solve", points_, "--subject", subject, "-o", scratch_ / "motion.bvh"});
  EXPECT_EQ(report["actors"][0]["names"], "saved");
  EXPECT_EQ(report["up_axis"], "+X");
  EXPECT_LT(report["mean_residual_mm"], 5);
}

TEST_F(CommandsOnACloud, TooFewPointsAreRefusedInOneLine) {
  write_marker_file(points_, {.take = select_markers(cloud_, std::vector<std::size_t>{0, 1, 2})});
  const Outcome outcome = run_sinew({"solve", points_, "-o", scratch_ / "motion.bvh"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::HasSubstr("no person is in it"));
  EXPECT_FALSE(std::filesystem::exists(scratch_ / "motion.bvh"));
}

}  // namespace
}  // namespace sinew::test
