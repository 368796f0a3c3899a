#include "formats/marker_file.hpp"
#include "tests/formats/file_checks.hpp"
#include "tests/support/files.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

const std::string kTrc =
    "PathFileType\t4\t(X/Y/Z)\ttake.trc\n"
    "DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits\n"
    "100\t100\t3\t2\tmm\n"
    "Frame#\tTime\tA\t\t\tB\t\t\n"
    "\t\tX1\tY1\tZ1\tX2\tY2\tZ2\n"
    "\n"
    "1\t0.00\t1.5\t2\t-3\t4\t5\t6\n"
    "2\t0.01\t\t\t\t7\t8\t9\n"
    "3\t0.02\t10\t20\t30\t\t\t\n";

MarkerTake read_trc_text(const std::string& text) {
  return read_marker_file(Scratch().write("take.trc", text)).take;
}

std::string trc_refusal(const std::string& text) {
  return refusal(read_marker_file, Scratch().write("take.trc", text));
}

std::string as_utf16(std::string_view text) {
  std::string wide = "\xFF\xFE";
  for (const char letter : text) wide += {letter, '\0'};
  return wide;
}

TEST(Trc, ReadsTheSameHoweverItWasSaved) {
  const MarkerTake expected{100,
                            {1},
                            {"A", "B"},
                            3,
                            {Vec3(0.0015, 0.002, -0.003), Vec3(0.004, 0.005, 0.006), std::nullopt,
                             Vec3(0.007, 0.008, 0.009), Vec3(0.01, 0.02, 0.03), std::nullopt}};
  for (const std::string& text : {
           kTrc,
           replaced(kTrc, "\n", "\r\n"),
           replaced(kTrc, "\n", "\r"),
           replaced(kTrc, "\n", "\t\t\n\n"),
           replaced(kTrc, "\t", ","),
           replaced(replaced(kTrc, "\t", ";"), ".", ","),
           replaced(kTrc, "\t", " \t "),
           "\xEF\xBB\xBF" + kTrc,
           as_utf16(kTrc),
           "Session 4\n\n" + kTrc,
           kTrc.substr(0, kTrc.size() - 1),
           replaced(kTrc, "\tA\t", "\t\"A\"\t"),
           replaced(kTrc, "A\t\t\tB\t\t", "A\tB"),
           replaced(kTrc, "B\t\t", "B\t\t\tVirtual\t\t"),
           replaced(replaced(kTrc, "DataRate", "DATARATE"), "mm", "Millimeters"),
           replaced(kTrc, "30\t\t\t", "30"),
           replaced(kTrc, "30\t\t\t", "+3e1\tNaN\tNaN\tNaN"),
           replaced(kTrc, "30\t\t\t", "30\t0\t0\t0"),
           replaced(kTrc, "100\t3\t", "100\t652\t"),
           replaced(kTrc, "100\t100\t3\t2\tmm", " 100\t\t 100\t\t 3\t\t 2\t\t mm"),
       }) {
    const MarkerTake take = read_trc_text(text);
    EXPECT_EQ(take.rate, 100) << text;
    EXPECT_EQ(take.names, expected.names) << text;
    EXPECT_LT(largest_difference(take, expected), 1e-12) << text;
  }
}

TEST(Trc, ReadsLatin1NamesAsText) {
  EXPECT_EQ(read_trc_text(replaced(kTrc, "\tA\t", "\tZo\xEB\t")).names[0], "Zoë");
}

TEST(Trc, ASkippedRowIsAGapAndKeepsLaterFramesInTime) {
  const MarkerTake take = read_trc_text(replaced(kTrc, "3\t0.02", "5\t0.04"));
  ASSERT_EQ(take.frame_count, 5);
  EXPECT_EQ(count_seen(take.frame(2)) + count_seen(take.frame(3)), 0);
  EXPECT_TRUE(take.at(4, 0));
}

TEST(Trc, NamesTheLineAndTheCause) {
  EXPECT_THAT(trc_refusal(replaced(kTrc, "\t8\t", "\teight\t")),
              HasSubstr("line 8: Y of B is \"eight\", not a number"));
  EXPECT_THAT(trc_refusal(replaced(kTrc, "\t9\n", "\t9\t10\n")),
              HasSubstr("line 8: the row has 9"));
  EXPECT_THAT(trc_refusal(replaced(kTrc, "\t9\n", "\n")), HasSubstr("line 8: the row has 7"));
  EXPECT_THAT(trc_refusal(replaced(kTrc, "3\t0.02", "1\t0")),
              HasSubstr("frame 1 comes after frame 2"));
  EXPECT_THAT(trc_refusal(replaced(kTrc, "mm", "cubits")), HasSubstr("\"cubits\""));
  EXPECT_THAT(trc_refusal(replaced(kTrc, "\n100", "\n0")), HasSubstr("frame rate is 0"));
  EXPECT_THAT(trc_refusal(replaced(kTrc, "2\tmm", "70000\tmm")), HasSubstr("over the limit"));
}

}  // namespace
}  // namespace sinew::test
