#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "core/math/statistics.hpp"
#include "tests/support/process.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

// By column, with the empty cells left out.
std::map<std::string, std::vector<double>> table_of(const std::string& text, char gap) {
  std::istringstream lines(text);
  std::vector<std::string> names;
  std::map<std::string, std::vector<double>> columns;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream cells(line);
    const bool is_head = names.empty();
    std::size_t column = 0;
    for (std::string cell; std::getline(cells, cell, gap); ++column) {
      if (is_head) names.push_back(cell);
      if (!is_head && !cell.empty()) columns[names.at(column)].push_back(std::stod(cell));
    }
  }
  return columns;
}

TEST(DynamicsCommand, WritesTheSameForcesAsCsvAndMotAndPlotsThem) {
  const Scratch scratch;
  const std::string take = SyntheticTake(5).write(scratch / "take.trc");
  for (const char* name : {"out.csv", "out.mot"}) {
    const Outcome outcome = run_sinew(
        {"dynamics", take, "--mass", "80", "-o", scratch / name, "--report", scratch / "r.html"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }
  auto csv = table_of(contents(scratch / "out.csv"), ',');
  const std::string text = contents(scratch / "out.mot");
  auto mot = table_of(text.substr(text.find("endheader\n") + 10), '\t');
  EXPECT_THAT(text, HasSubstr("nRows=300\nnColumns=" + std::to_string(mot.size()) + "\n"));
  EXPECT_EQ(csv.at("LeftLeg_torque_x"), mot.at("LeftLeg_torque_x"));
  EXPECT_NEAR(mean(csv.at("left_ground_force_vy")) + mean(csv.at("right_ground_force_vy")), 785,
              15);
  EXPECT_THAT(contents(scratch / "r.html"), HasSubstr("muscle activations"));

  EXPECT_THAT(run_sinew({"dynamics", take}).err, HasSubstr("a guess from the actor's size"));
  EXPECT_EQ(run_sinew({"dynamics", take, "--mass", "nan"}).status, 2);
  EXPECT_EQ(run_sinew({"dynamics", take, "-o", scratch / "out.bvh"}).status, 2);
}

nlohmann::json dynamics_of(const std::string& take) {
  const Scratch scratch;
  const Outcome outcome =
      run_sinew({"dynamics", data_file("takes/" + take + ".c3d"), "--report", scratch / "r.json"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return nlohmann::json::parse(contents(scratch / "r.json"))["actors"][0];
}

TEST(DynamicsCommand, AMotHasNoNanWhereOpenSimCannotTakeOne) {
  const Scratch scratch;
  SyntheticTake take(3);
  for (std::size_t f = 60; f < 120; ++f) {
    for (std::size_t m = 0; m < take.markers.names.size(); ++m) take.markers.at(f, m).reset();
  }
  run_sinew({"dynamics", take.write(scratch / "take.trc"), "-o", scratch / "out.mot"});
  const std::string text = contents(scratch / "out.mot");
  EXPECT_THAT(text, HasSubstr("\nversion=2\n"));
  auto mot = table_of(text.substr(text.find("endheader\n") + 10), '\t');
  EXPECT_TRUE(std::isnan(mot.at("com_x").at(100)));
  EXPECT_EQ(mot.at("left_ground_force_vy").at(100), 0);
  EXPECT_EQ(mot.at("borne_by_feet").at(20), 1);
}

TEST(DynamicsCommand, MarkersAloneComeWithinATenthOfBodyWeightOfThePlates) {
  SKIP_WITHOUT_DATA();
  for (const auto& [take, frames] :
       {std::pair{"pig-walk-b", 45}, {"isb52-walk", 190}, {"helenhayes-walk", 55}}) {
    const nlohmann::json against = dynamics_of(take)["against_plates"];
    EXPECT_GE(against.at("frames"), frames) << take;
    EXPECT_LT(against.at("vertical_rms_percent_of_weight"), 10) << take;
    EXPECT_LT(against.at("horizontal_rms_percent_of_weight"), 10) << take;
  }
}

TEST(DynamicsCommand, RealJumpsAreBallistic) {
  SKIP_WITHOUT_DATA();
  const nlohmann::json flights = dynamics_of("cmu-01_01-jumps")["flights"];
  EXPECT_EQ(flights.size(), 10);
  for (const nlohmann::json& flight : flights) {
    EXPECT_TRUE(flight.at("ballistic"));
    EXPECT_NEAR(flight.at("fall_m_s2"), 9.8, 0.4);
  }
}

}  // namespace
}  // namespace sinew::test
