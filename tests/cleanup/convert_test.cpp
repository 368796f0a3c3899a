#include <gmock/gmock.h>

#include "core/body/motion_axes.hpp"
#include "core/body/slides.hpp"
#include "core/math/rotation.hpp"
#include "formats/bvh/bvh.hpp"
#include "formats/c3d/extras.hpp"
#include "formats/tables/joint_angles.hpp"
#include "formats/template_file.hpp"
#include "pipeline/offline/load_motion.hpp"
#include "tests/formats/file_checks.hpp"
#include "tests/support/marker_tables.hpp"
#include "tests/support/process.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Converting : public testing::Test {
 protected:
  // Ten frames from 11, at 100 Hz, of a point that goes along X at 1 m/s. One plate, an event, and
  // a group of somebody's own.
  Converting() {
    MarkerFile file{.take = {100, {11}, {"Anna:A", "Anna:KneeAngles"}, 10}};
    const auto extras = std::make_shared<c3d::Extras>();
    extras->analog_channels = 6;
    extras->analog_samples = 2;
    for (int f = 0; f < 10; ++f) {
      file.take.samples.emplace_back(Vec3(0.01 * f, 0.2, 1));
      file.take.samples.emplace_back(Vec3(0.045, 0.001, 0.002));
      for (int i = 0; i < 12; ++i) extras->analog.push_back(100 * f + i);
    }
    file.take.at(4, 0).reset();
    c3d::Parameters& parameters = extras->parameters;
    parameters.set_texts("point:angles", {"Anna:KneeAngles"});
    parameters.set_word("force_platform:used", 1);
    parameters.set_words("force_platform:type", {2});
    parameters.set_words("force_platform:channel", {1, 2, 3, 4, 5, 6});
    parameters.set_floats("force_platform:corners", {600, 400, 0});
    parameters.set_word("event:used", 1);
    parameters.set_floats("event:times", {0, 0.125});
    parameters.set_texts("subjects:names", {"Anna"});
    parameters.set_text("studio:slate", "12B");
    file.extras = extras;
    write_marker_file(input_, file);
  }

  MarkerFile convert(std::vector<std::string> options) {
    options.insert(options.begin(), {"convert", input_, scratch_ / "out.c3d"});
    const Outcome outcome = run_sinew(options);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return read_marker_file(scratch_ / "out.c3d");
  }

  Scratch scratch_;
  std::filesystem::path input_ = scratch_ / "in.c3d";
};

TEST_F(Converting, AC3dKeepsAllThatItHolds) {
  const MarkerFile file = convert({});
  EXPECT_EQ(file.take.start.frame, 11);
  EXPECT_FALSE(file.take.at(4, 0));
  EXPECT_EQ(file.extras->analog.at(12 * 9 + 11), 911);
  EXPECT_EQ(file.extras->parameters.text("studio:slate"), "12B");
  EXPECT_EQ(file.extras->parameters.text("subjects:names"), "Anna");
  EXPECT_THAT(file.extras->parameters.numbers("event:times"), ElementsAre(0, 0.125));
}

TEST_F(Converting, ARangeHasBothEndsAndTheirAnalogData) {
  const MarkerFile file = convert({"--range", "13:16"});
  EXPECT_EQ(file.take.start.frame, 13);
  EXPECT_EQ(file.take.frame_count, 4);
  EXPECT_NEAR(file.take.at(3, 0)->x(), 0.05, 1e-7);
  EXPECT_EQ(file.extras->analog.front(), 200);
  EXPECT_EQ(file.extras->analog.back(), 511);
  EXPECT_THAT(run_sinew({"convert", input_, scratch_ / "a.trc", "--range", "13:21"}).err,
              HasSubstr("it has frames 11 to 20"));
  EXPECT_EQ(run_sinew({"convert", input_, scratch_ / "a.trc", "--range", "16:13"}).status, 2);
}

TEST_F(Converting, PlatesGoAlongWithAUnitAndAnAxisAndAnglesDoNot) {
  const MarkerFile file = convert({"--unit", "m", "--from-up", "Z", "--up", "Y"});
  EXPECT_EQ(file.unit, "m");
  EXPECT_LT((*file.take.at(1, 0) - Vec3(0.01, 1, -0.2)).norm(), 1e-7);
  EXPECT_LT((*file.take.at(1, 1) - Vec3(45, 1, 2)).norm(), 1e-5);
  const c3d::Parameters& parameters = file.extras->parameters;
  EXPECT_LT((Vec3(parameters.numbers("force_platform:corners").data()) - Vec3(0.6, 0, -0.4)).norm(),
            1e-6);
  EXPECT_EQ(parameters.number("analog:scale", 2), 1);
  EXPECT_NEAR(*parameters.number("analog:scale", 3), 0.001, 1e-9);
}

TEST_F(Converting, ANewRateKeepsTimesAndGaps) {
  const MarkerFile file = convert({"--rate", "200"});
  EXPECT_EQ(file.take.start.frame, 21);
  EXPECT_EQ(file.take.frame_count, 19);
  EXPECT_NEAR(file.take.at(3, 0)->x(), 0.015, 1e-7);
  EXPECT_TRUE(file.take.at(6, 0) && file.take.at(10, 0));
  EXPECT_FALSE(file.take.at(7, 0) || file.take.at(8, 0) || file.take.at(9, 0));
  EXPECT_EQ(file.extras->analog.at(6 * 3), 106);
  // At 25 Hz the take starts at 0.12 s in place of 0.1 s.
  EXPECT_NEAR(*convert({"--rate", "25"}).extras->parameters.number("event:times", 1), 0.145, 1e-6);
}

TEST_F(Converting, AGuessIsSaid) {
  const Outcome outcome =
      run_sinew({"convert", SyntheticTake(3).write(input_), scratch_ / "z.trc", "--up", "Z"});
  EXPECT_THAT(outcome.err, HasSubstr("+Y is taken as up"));
}

TEST_F(Converting, ReadsEachTableAlsoAsASpreadsheetSavesIt) {
  for (const auto& [format, text] : marker_tables) {
    const std::string european = replaced(replaced(text, ",", ";"), ".", ",");
    for (const std::string& saved : {text, replaced(text, ",", "\t"),
                                     "\xEF\xBB\xBFWalk 3\n" + replaced(european, "\n", ";;\r\n")}) {
      const MarkerFile file = read_marker_file(scratch_.write("table.csv", saved));
      EXPECT_EQ(file.format, format);
      EXPECT_EQ(file.take.rate, 50) << saved;
      EXPECT_THAT(file.take.names, ElementsAre("A", "B"));
      const MarkerTake expected{
          50,
          {7},
          {},
          2,
          {Vec3(1, 2, 3) / 1000, Vec3(4.5, 5, 6) / 1000, {}, Vec3(4.5, 5, 6) / 1000}};
      EXPECT_LT(largest_difference(file.take, expected), 1e-12) << saved;
    }
  }
}

TEST_F(Converting, ACsvKeepsNamesAsText) {
  const MarkerFile file{.take = {59.94, {5}, {"=1+1", "a,\"b\""}, 1, {Vec3(1, 2, 3), {}}}};
  write_marker_file(scratch_ / "a.csv", file);
  EXPECT_THAT(contents(scratch_ / "a.csv"), HasSubstr("'=1+1"));
  const MarkerTake again = read_marker_file(scratch_ / "a.csv").take;
  EXPECT_EQ(again.names, file.take.names);
  EXPECT_EQ(again.rate, 60000.0 / 1001);
  EXPECT_EQ(again.start.frame, 5);
  EXPECT_LT(largest_difference(again, file.take), 1e-9);
}

// By title, of a table's rows below `titles_start`.
std::map<std::string, std::vector<double>> angle_table(const std::string& text,
                                                       const char* titles_start, char separator) {
  std::istringstream lines(text.substr(text.find(titles_start)));
  std::vector<std::string> titles;
  std::map<std::string, std::vector<double>> table;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream cells(line);
    const bool is_first = titles.empty();
    std::size_t column = 0;
    for (std::string cell; std::getline(cells, cell, separator); ++column)
      is_first ? titles.push_back(cell) : table[titles.at(column)].push_back(std::stod(cell));
  }
  return table;
}

TEST_F(Converting, MotHasOpenSimsSigns) {
  const Skeleton& figure = human_skeleton();
  Pose pose = rest_pose(figure);
  pose.root_position = {0, 1, 2};
  pose.rotations[figure.index_of("RightUpLeg")] = about(Vec3::UnitX(), radians(-30));
  pose.rotations[figure.index_of("LeftUpLeg")] = about(Vec3::UnitZ(), radians(10));
  pose.rotations[figure.index_of("RightLeg")] = about(Vec3::UnitX(), radians(45));
  write_motion(scratch_ / "a.mot", {figure, 100, {{.pose = pose}}});
  auto table = angle_table(contents(scratch_ / "a.mot"), "time\t", '\t');
  // The figure faces +Z, where OpenSim's faces +X. Its legs are 1.038 times as long, and
  // its pelvis leans forward by 4.5 degrees, which is about the ground's X.
  for (const auto& [title, value] : {std::pair{"pelvis_tx", 0.0},
                                     {"pelvis_ty", 1 - 0.07 + 1.038 * 0.0785},
                                     {"pelvis_tz", 2 + 1.038 * 0.0563},
                                     {"pelvis_rotation", -90},
                                     {"pelvis_list", 4.5},
                                     {"hip_flexion_r", 34.5},
                                     {"hip_adduction_l", -10},
                                     {"knee_angle_r", 45},
                                     {"arm_add_r", -90}}) {
    EXPECT_NEAR(table[title].at(0), value, 1e-3) << title;
  }
}

TEST_F(Converting, MarkersAnglesAndForcesShareOneClockAndOneFrame) {
  MarkerFile file{.take = SyntheticTake(2).markers};
  file.take.start.time_s = 5;
  transform(file.take, world_from_file(UpAxis::kPlusZ).conjugate() *
                           about(Vec3::UnitY(), 1).toRotationMatrix());
  write_marker_file(scratch_ / "z.trc", file);
  const auto table_from = [&](const char* command) {
    const Outcome outcome = run_sinew({command, scratch_ / "z.trc", "-o", scratch_ / "a.mot"});
    EXPECT_THAT(outcome.err, HasSubstr("--from-up=+Z --up Y"));
    return angle_table(contents(scratch_ / "a.mot"), "time\t", '\t');
  };
  auto angles = table_from("solve");
  auto forces = table_from("dynamics");
  EXPECT_EQ(angles["time"].at(0), 5);
  EXPECT_EQ(angles["time"], forces["time"]);
  run_sinew({"convert", scratch_ / "z.trc", scratch_ / "y.trc", "--up", "Y", "--range", "61:"});
  const MarkerFile markers = read_marker_file(scratch_ / "y.trc");
  EXPECT_EQ(markers.start_time_s(), 6);
  Vec3 middle = Vec3::Zero();
  for (const Vec3& point : seen_points(markers.take.frame(0))) middle += point;
  middle /= count_seen(markers.take.frame(0));
  for (const auto& [axis, name] : {std::pair{0, "x"}, {2, "z"}}) {
    const double pelvis = angles[std::string("pelvis_t") + name].at(60);
    EXPECT_NEAR(pelvis, middle[axis], 0.12);
    EXPECT_NEAR(pelvis, forces[std::string("com_") + name].at(60), 0.12);
  }
}

TEST_F(Converting, SquatsHaveThePelvisOfOpenSimsOwnSolve) {
  SKIP_WITHOUT_DATA();
  run_sinew({"solve", data_file("field/squats.trc"), "-o", scratch_ / "a.mot"});
  auto ours = angle_table(contents(scratch_ / "a.mot"), "time\t", '\t');
  auto theirs = angle_table(contents(data_file("field/squats-ik.mot")), "time\t", '\t');
  for (const auto& [title, factor, limit] : {std::tuple{"time", 1.0, 1e-9},
                                             {"pelvis_tx", 1, 0.03},
                                             {"pelvis_ty", 1, 0.03},
                                             {"pelvis_tz", 1, 0.03},
                                             {"pelvis_tilt", degrees(1), 10},
                                             {"pelvis_list", degrees(1), 5},
                                             {"pelvis_rotation", degrees(1), 5}}) {
    double squares = 0;
    for (std::size_t f = 0; f < theirs.at(title).size(); ++f)
      squares += square(ours.at(title).at(f) - factor * theirs[title][f]);
    EXPECT_LT(std::sqrt(squares / theirs[title].size()), limit) << title;
  }
}

TEST_F(Converting, ABvhsUnitIsFoundFromItsFigure) {
  for (const double unit_cm : {1.0, 0.1, 100.0, 2.54, 2.54 / 0.45}) {
    Motion motion = SyntheticTake(0.1).motion;
    const MarkerTake truth = joint_paths(motion);
    scale_motion(motion, 1 / unit_cm);
    write_bvh(scratch_ / "a.bvh", motion);
    run_sinew({"convert", scratch_ / "a.bvh", scratch_ / "a.trc"});
    EXPECT_LT(largest_difference(read_marker_file(scratch_ / "a.trc").take, truth), 1e-4)
        << unit_cm;
    run_sinew({"convert", scratch_ / "a.bvh", scratch_ / "b.bvh"});
    EXPECT_LT(largest_difference(joint_paths(read_bvh(scratch_ / "b.bvh")), joint_paths(motion)),
              1e-5);
  }
}

TEST_F(Converting, TravelBelowTheRootReachesACharacter) {
  Motion motion = SyntheticTake(1).motion;
  for (std::size_t f = 0; f < motion.frames.size(); ++f)
    motion.frames[f].pose.root_position.x() += 0.02 * f;
  write_bvh(scratch_ / "plain.bvh", motion);
  Motion below = under_one_root({motion, motion});
  below.skeleton.joints.resize(1 + motion.skeleton.size());
  for (PoseFrame& frame : below.frames) frame.pose.shifts.resize(1);
  write_bvh(scratch_ / "below.bvh", below);
  const auto retargeted = [&](const char* name) {
    const Outcome outcome = run_sinew(
        {"retarget", scratch_ / name, "--character", "mannequin", "-o", scratch_ / "o.bvh"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return joint_paths(read_bvh(scratch_ / "o.bvh"));
  };
  EXPECT_LT(largest_difference(retargeted("below.bvh"), retargeted("plain.bvh")), 0.002);
}

TEST_F(Converting, ABvhOfTwoBodiesIsRetargetedByTheRootThatIsChosen) {
  write_bvh(scratch_ / "a.bvh", {human_skeleton(), 30, {{.pose = rest_pose(human_skeleton())}}});
  const std::string text = contents(scratch_ / "a.bvh");
  const std::string root = text.substr(10, text.find("MOTION") - 10);
  const std::string row = text.substr(text.find("\n0 98 0 ") + 2);
  const auto path = scratch_.write("two.bvh", "HIERARCHY\n" + root + root +
                                                  "MOTION\nFrames: 1\nFrame Time: 0.1\n0" +
                                                  replaced(row, "\n", " 300") + row);
  EXPECT_THAT(refusal([](const auto& file) { load_motion(file); }, path),
              HasSubstr("1 (Hips), 2 (Hips)"));
  EXPECT_NEAR(load_motion(path, "2").motion.frames.at(0).pose.root_position.x(), 3, 1e-9);
}

TEST_F(Converting, ABodyInMetresThatNamesNoUnitKeepsItsSize) {
  const MarkerTake take = SyntheticTake(0.1).markers;
  write_marker_file(scratch_ / "a.csv", {.take = take, .unit = "m"});
  const auto bare = scratch_.write("a.csv", replaced(contents(scratch_ / "a.csv"), " (m)", ""));
  run_sinew({"convert", bare, scratch_ / "a.trc"});
  EXPECT_LT(largest_difference(read_marker_file(scratch_ / "a.trc").take, take), 1e-6);
}

TEST_F(Converting, AnglesAreContinuousThroughFullTurnsAndGimbalLock) {
  for (const Vec3& axis : {Vec3(0, 1, 0), Vec3(1, 0, 0), Vec3(1, 0.2, 0).normalized()}) {
    Motion motion{{{{.name = "Hips", .tip = Vec3::UnitY()}}}, 100};
    for (int angle = 0; angle <= 720; ++angle)
      motion.frames.push_back({.pose = {Vec3::Zero(), {about(axis, radians(angle))}}});
    write_motion(scratch_ / "a.csv", motion);
    for (const auto& [title, values] : angle_table(contents(scratch_ / "a.csv"), "time_s", ',')) {
      for (std::size_t f = 1; f < values.size(); ++f)
        ASSERT_LT(std::abs(values[f] - values[f - 1]), 6) << title << f;
    }
  }
}

TEST_F(Converting, EveryRealFileKeepsItsPointsAndAnalogData) {
  SKIP_WITHOUT_DATA();
  for (const auto& entry : std::filesystem::directory_iterator(data_file("c3d-formats"))) {
    const MarkerFile file = read_marker_file(entry);
    write_marker_file(input_, file);
    const MarkerFile again = read_marker_file(input_);
    EXPECT_LT(largest_difference(file.take, again.take), 1e-6) << entry;
    EXPECT_EQ(file.extras->analog, again.extras->analog) << entry;
    EXPECT_EQ(file.events, again.events) << entry;
  }
}

}  // namespace
}  // namespace sinew::test
