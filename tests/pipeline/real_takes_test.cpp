#include <gmock/gmock.h>

#include <map>

#include "core/cleanup/clean.hpp"
#include "pipeline/offline/verdict/quality.hpp"
#include "tests/pipeline/staged.hpp"
#include "tests/support/files.hpp"

namespace sinew::test {
namespace {

struct RealTake {
  const char* name;
  std::size_t markers;
  double residual_mm;
  UpAxis up = UpAxis::kPlusZ;
};

// The side that a marker's name gives it, for the sets whose limb markers start with L or R.
void expect_sides_as_named(const Actor& actor, const std::vector<std::string>& true_names) {
  for (std::size_t m = 0; m < actor.markers.size(); ++m) {
    const std::string& bone = actor.skeleton[actor.markers[m].bone].name;
    if (twin_name(bone) == bone || bone.ends_with("Shoulder")) continue;
    EXPECT_EQ(bone[0], without_subject(true_names[m])[0]) << true_names[m] << " is on " << bone;
  }
}

class RealTakes : public testing::TestWithParam<RealTake> {};

TEST_P(RealTakes, SolveWithTheirNamesAndWithout) {
  SKIP_WITHOUT_DATA();
  const Take take = load_take(data_file("takes/" + std::string(GetParam().name) + ".c3d"));
  const Performance& named = take.performances.at(0);
  EXPECT_EQ(take.up, GetParam().up);
  EXPECT_EQ(named.actor.markers.size(), GetParam().markers);

  MarkerTake nameless = named.markers;
  for (std::size_t m = 0; m < nameless.names.size(); ++m) nameless.names[m] = std::to_string(m);
  const Performance found = load(nameless).performances.at(0);
  ASSERT_EQ(found.actor.markers.size(), GetParam().markers);
  expect_sides_as_named(found.actor, named.markers.names);

  for (const Performance* performance : {&named, &found}) {
    const Motion motion = solve_take(performance->actor, performance->markers).motion;
    const Quality quality = assess(performance->actor, performance->markers, motion);
    EXPECT_LT(1000 * median(quality.frame_mean), GetParam().residual_mm);
  }
}

INSTANTIATE_TEST_SUITE_P(
    Pipeline, RealTakes,
    testing::Values(RealTake{"cmu-02_05-punch", 41, 3.6}, RealTake{"cmu-01_01-jumps", 41, 3.6},
                    RealTake{"cmu-85_02-jump-twist", 41, 5.7}, RealTake{"pig-walk-a", 39, 2.5},
                    RealTake{"pig-static", 35, 0.5}, RealTake{"helenhayes-walk", 25, 4},
                    RealTake{"isb52-walk", 52, 4}, RealTake{"cluster62-prone-to-run", 62, 6},
                    RealTake{"sprint53-run", 51, 8},
                    RealTake{"vicon53-freeform", 52, 8, UpAxis::kPlusY}),
    [](const auto& test) { return plain_name(test.param.name); });

TEST(RealTake, AFaceIsRefused) {
  SKIP_WITHOUT_DATA();
  EXPECT_THROW(load_take(data_file("c3d-formats/naturalpoint-face.c3d")), Refusal);
}

TEST(RealTake, CleaningGivesNoSamplesToAPointThatIsBondedToNone) {
  SKIP_WITHOUT_DATA();
  MarkerTake points = read_marker_file(data_file("field/upper-wheelchair-one-side.c3d")).take;
  for (const cleanup::Repair& repair : cleanup::clean_markers(points, {}).repairs) {
    if (repair.kind != cleanup::RepairKind::kSwap) continue;
    EXPECT_NE(points.names[repair.marker], "Sync:Sync");
    EXPECT_NE(points.names[repair.other], "Sync:Sync");
  }
}

TEST(RealTake, ContactsAgreeWithTheForcePlates) {
  SKIP_WITHOUT_DATA();
  const Performance walk = load_take(data_file("takes/helenhayes-walk.c3d")).performances.at(0);
  const Motion motion = solve_take(walk.actor, walk.markers).motion;
  std::vector<double> landings;
  std::vector<double> liftings;
  for (std::size_t side = 0; side < 2; ++side) {
    const auto touches = [&](std::size_t f) { return motion.frames[f].feet[side].any(); };
    for (const FrameRange& range : ranges_where(motion.frames.size(), touches)) {
      landings.push_back((static_cast<double>(range.begin) - 0.5) / motion.rate);
      liftings.push_back((static_cast<double>(range.end) - 0.5) / motion.rate);
    }
  }
  // When the vertical force on the take's two plates passes 20 N.
  for (const double time : {0.562, 1.148})
    EXPECT_THAT(landings, testing::Contains(testing::DoubleNear(time, 0.03)));
  for (const double time : {1.282, 1.879})
    EXPECT_THAT(liftings, testing::Contains(testing::DoubleNear(time, 0.03)));
}

}  // namespace
}  // namespace sinew::test
