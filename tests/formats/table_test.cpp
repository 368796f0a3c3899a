#include <fmt/format.h>

#include "core/math/random.hpp"
#include "formats/marker_file.hpp"
#include "tests/formats/file_checks.hpp"
#include "tests/support/files.hpp"

namespace sinew::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

MarkerFile read_table(const std::string& text, const char* name = "a.csv") {
  return read_marker_file(Scratch().write(name, text));
}

std::string table_refusal(const std::string& text, const char* name = "a.csv") {
  return refusal(read_marker_file, Scratch().write(name, text));
}

// One marker, whose X in millimetres is its frame from 1. The rows are numbered from 1 regardless.
std::string timed_rows(const std::vector<int>& frames, double rate, int decimals, double start_s) {
  std::string rows;
  for (std::size_t row = 0; row < frames.size(); ++row) {
    rows += fmt::format("{},{:.{}f},{},2,3\n", row + 1, start_s + frames[row] / rate, decimals,
                        frames[row] + 1);
  }
  return rows;
}

std::vector<int> frames_without(int count, int first_missing = 0, int missing = 0) {
  std::vector<int> frames;
  for (int f = 0; f < count; ++f) {
    if (f < first_missing || f >= first_missing + missing) frames.push_back(f);
  }
  return frames;
}

const std::string kTimedTitles = "frame,time,A X (mm),A Y (mm),A Z (mm)\n";

std::string trc_head(double rate, int markers = 1) {
  return fmt::format(
      "PathFileType,4\nDataRate,NumFrames,NumMarkers,Units\n{},3,{},mm\nFrame#,Time{}\n", rate,
      markers, markers == 1 ? ",A" : "");
}

TEST(Table, ColumnsGoByTheirTitlesInAnyOrderAndUnit) {
  const MarkerTake expected{100, {1}, {}, 1, {Vec3(1, 2, 3) / 1000, Vec3(4, 5, 6) / 1000}};
  for (const auto& [titles, row] : std::vector<std::pair<std::string, std::string>>{
           {"A X (mm),A Z (mm),A Y (mm),B X (mm),B Z (mm),B Y (mm)", "1,3,2,4,6,5"},
           {"A X,A Y,A Z,B Z,B Y,B X", "1,2,3,6,5,4"},
           {"A_x,B_x,A_y,B_y,A_z,B_z", "1,4,2,5,3,6"},
           {"A.x,A.y,A.z,quality,index,Bx,By,Bz", "1,2,3,9,9,4,5,6"},
           {"A X (mm),A Y (mm),A Z (cm),B X [m],B Y,B Z", "1,2,0.3,0.004,0.005,0.006"},
           {"A_x_mm,A_y_mm,A_z_mm,B_x_cm,B_y_cm,B_z_cm", "1,2,3,0.4,0.5,0.6"},
           {"A X,A Y,A Z,B X,B Y,B Z,K X (deg),K Y (deg),K Z (deg)", "1,2,3,4,5,6,7,8,9"}}) {
    const MarkerTake take =
        read_table(fmt::format(",time,{0}\n0,0,{1}\n1,0.01,{1}\n", titles, row)).take;
    EXPECT_THAT(take.names, ElementsAre("A", "B")) << titles;
    EXPECT_EQ(take.rate, 100);
    EXPECT_LT(largest_difference(select_frames(take, std::array<std::size_t, 1>{1}), expected),
              1e-12)
        << titles;
  }
}

TEST(Table, UnitsMayHaveARowOfTheirOwn) {
  const MarkerTake take = read_table("time,Ax,Ay,Az\nms,m,[m],m\n0,1,2,3\n10,1,2,3\n").take;
  EXPECT_EQ(take.rate, 100);
  EXPECT_EQ(take.at(1, 0), Vec3(1, 2, 3));
}

TEST(Table, WhatIsAmbiguousIsNamed) {
  EXPECT_THAT(table_refusal("time,A X,A Y,A Z,B X,B Y\n0,1,2,3,4,5\n"),
              HasSubstr("line 1: \"B\" has no column for Z"));
  EXPECT_THAT(table_refusal("time,Ax (m),Ay,Az,Bx (mm),By,Bz,Cx,Cy,Cz\n"),
              HasSubstr("\"C\" names no unit"));
  EXPECT_THAT(table_refusal(kTimedTitles + "a,1,0,1,2,3\n"), HasSubstr("6 cells under 5 titles"));
  EXPECT_THAT(table_refusal(kTimedTitles + "1,0,1,3\n"), HasSubstr("in the middle of A"));
  EXPECT_THAT(table_refusal(kTimedTitles + "1,0,1,2,3\n2,10,1,2,3\n"),
              HasSubstr("0.1 Hz as seconds or 100 Hz as milliseconds"));
  std::vector<int> frames = frames_without(20);
  std::swap(frames[5], frames[15]);
  EXPECT_THAT(table_refusal(kTimedTitles + timed_rows(frames, 100, 2, 0)),
              HasSubstr("the times follow no one rate"));
}

TEST(Table, TimesHaveTheUnitOfTheirTitle) {
  for (const auto& [title, step] : {std::pair{"time (ms)", 10.0},
                                    {"Time_ms", 10},
                                    {"timestamp [us]", 1e4},
                                    {"Time (Seconds)", 0.01}}) {
    const MarkerFile file =
        read_table(fmt::format("{},Ax,Ay,Az\n{},1,2,3\n{},1,2,3\n", title, 50 * step, 51 * step));
    EXPECT_EQ(file.take.rate, 100) << title;
    EXPECT_NEAR(file.start_time_s(), 0.5, 1e-12) << title;
  }
}

TEST(Table, AHoleInTheTimesIsAGapAndRoundingIsNot) {
  struct Timing {
    double rate;
    int decimals, missing;
  };
  for (const auto& [rate, decimals, missing] : std::vector<Timing>{{100, 2, 50},
                                                                   {100, 2, 1},
                                                                   {120, 3, 1},
                                                                   {120, 6, 37},
                                                                   {360, 3, 9},
                                                                   {120, 2, 0},
                                                                   {750, 3, 0}}) {
    const std::vector<int> frames = frames_without(400, 200, missing);
    const std::string rows = timed_rows(frames, rate, decimals, 5);
    for (const MarkerFile& file :
         {read_table(kTimedTitles + rows), read_table(trc_head(rate) + rows, "a.trc")}) {
      SCOPED_TRACE(fmt::format("{} at {} Hz without {}", file.format, rate, missing));
      EXPECT_EQ(file.take.rate, rate);
      EXPECT_EQ(file.start_time_s(), 5);
      ASSERT_EQ(file.take.frame_count, 400);
      EXPECT_EQ(count_seen(file.take.samples), frames.size());
      for (const int f : frames) ASSERT_NEAR(file.take.at(f, 0).value().x(), (f + 1) / 1e3, 1e-12);
    }
  }
}

TEST(Table, JitterInTheTimesMakesNoGaps) {
  Random random(1);
  std::string text = "time,Ax,Ay,Az\n";
  for (int f = 0; f < 300; ++f)
    text +=
        fmt::format("{:.4f},1,2,3\n", (f + 0.007 * static_cast<double>(random.below(100))) / 30);
  const MarkerTake take = read_table(text).take;
  EXPECT_EQ(take.frame_count, 300);
  EXPECT_NEAR(take.rate, 30, 0.1);
}

TEST(Table, ARateThatTheTimesContradictIsRefusedUntilOneIsGiven) {
  const Scratch scratch;
  const std::string rows = timed_rows(frames_without(100), 100, 2, 0);
  for (const double stated : {60, 120, 200}) {
    const auto path = scratch.write("a.trc", trc_head(stated) + rows);
    EXPECT_THAT(refusal(read_marker_file, path),
                AllOf(HasSubstr(fmt::format("{} Hz", stated)), HasSubstr("100 Hz")));
    EXPECT_EQ(read_marker_file_given_rate(path, 100).take.frame_count, 100);
  }
}

TEST(Table, ARoundedRateOrStepGivesWayToTheExactOne) {
  const std::vector<int> frames = frames_without(2000);
  EXPECT_NEAR(read_table(trc_head(30) + timed_rows(frames, 29.97, 6, 0), "a.trc").take.rate,
              30000.0 / 1001, 1e-9);
  EXPECT_EQ(read_table(trc_head(120) + timed_rows(frames, 1 / 0.0083, 4, 0), "a.trc").take.rate,
            120);
}

TEST(Table, PointsPastTheNamesOfATrcAreUnlabelled) {
  const std::string rows = "1,0,1,2,3,4,5,6\n2,0.01,1,2,3\n3,0.02,1,2,3,4,5,6,7,8,9\n";
  const Vec3 a = Vec3(1, 2, 3) / 1000;
  const Vec3 b = Vec3(4, 5, 6) / 1000;
  const MarkerTake expected{100, {1}, {}, 3, {a, b, {}, a, {}, {}, a, b, Vec3(7, 8, 9) / 1000}};
  for (const int named : {0, 1}) {
    const MarkerTake take = read_table(trc_head(100, named) + rows, "a.trc").take;
    EXPECT_THAT(take.names, ElementsAre(named == 1 ? "A" : "*0", "*1", "*2"));
    EXPECT_LT(largest_difference(take, expected), 1e-12);
  }
}

TEST(Table, TheStartTimeSurvivesEveryFormat) {
  const Scratch scratch;
  for (const double start_s : {5.0, 0.1234, -2.0}) {
    const MarkerFile file =
        read_table(trc_head(100) + timed_rows(frames_without(3), 100, 4, start_s), "a.trc");
    for (const char* name : {"b.trc", "b.csv", "b.c3d"}) {
      write_marker_file(scratch / name, file);
      EXPECT_NEAR(read_marker_file(scratch / name).start_time_s(), start_s, 1e-8) << name;
    }
    if (start_s != 5) continue;
    EXPECT_EQ(read_marker_file(scratch / "b.trc").take.start.frame, 1);
    EXPECT_EQ(read_marker_file(scratch / "b.c3d").take.start.frame, 501);
  }
}

}  // namespace
}  // namespace sinew::test
