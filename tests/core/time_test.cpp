#include <gtest/gtest.h>

#include "core/time/take_start.hpp"

namespace sinew::test {
namespace {

std::pair<std::int64_t, std::int64_t> ratio_of(double hz) {
  const FrameRate rate(hz);
  return {rate.numerator(), rate.denominator()};
}

TEST(FrameRate, IsTheRatioThatItsNumberStandsFor) {
  using Ratio = std::pair<std::int64_t, std::int64_t>;
  EXPECT_EQ(ratio_of(120), Ratio(120, 1));
  EXPECT_EQ(ratio_of(62.5), Ratio(125, 2));
  EXPECT_EQ(ratio_of(100.0 / 3), Ratio(100, 3));
  EXPECT_EQ(ratio_of(107.53), Ratio(10753, 100));
  EXPECT_EQ(ratio_of(29.97), Ratio(30000, 1001));
  EXPECT_EQ(ratio_of(23.98), Ratio(24000, 1001));
  EXPECT_EQ(ratio_of(59.94006F), Ratio(60000, 1001));
  EXPECT_EQ(ratio_of(119.88), Ratio(120000, 1001));
  // Near one, and meant as they are.
  EXPECT_EQ(ratio_of(99.9), Ratio(999, 10));
  EXPECT_EQ(ratio_of(29.96), Ratio(749, 25));
}

TEST(FrameRate, KeepsAnyOtherNumber) {
  for (const double hz : {0.0, 0.001, std::numbers::pi, 240.000123, -5.0, 99999.9})
    EXPECT_NEAR(FrameRate(hz).hz(), hz, 1e-12 * std::abs(hz));
  EXPECT_TRUE(std::isnan(FrameRate(NAN).hz()));
  EXPECT_TRUE(std::isinf(FrameRate(1e300).hz()));
}

TEST(Timecode, SkipsTwoNumbersInEachMinuteButTheTenth) {
  const auto at = [](double frames) { return Timecode{29.97, true, frames}.text(); };
  EXPECT_EQ(at(1799), "00:00:59;29");
  EXPECT_EQ(at(1800), "00:01:00;02");
  EXPECT_EQ(at(17981), "00:09:59;29");
  EXPECT_EQ(at(17982), "00:10:00;00");
  EXPECT_EQ(at(107892), "01:00:00;00");
  for (int frame = 0; frame < 40000; frame += 7) {
    const Timecode code{29.97, true, 1.0 * frame};
    ASSERT_EQ(Timecode::from_digits(code.digits(), 29.97, true).frames, frame);
  }
}

TEST(Timecode, WithoutDropsFallsBehindTheClockAndWrapsAtMidnight) {
  EXPECT_EQ(Timecode{29.97}.after(3600).text(), "00:59:56:12");
  EXPECT_EQ(Timecode::from_digits({23, 59, 59, 24}, 25).after(0.08).text(), "00:00:00:01");
}

TEST(TakeStart, FollowsACutAndAnotherRate) {
  const TakeStart start{101, {}, Timecode::from_digits({10, 0, 0, 0}, 25)};
  const TakeStart cut = start.after(250, 100);
  EXPECT_EQ(cut.frame, 351);
  EXPECT_DOUBLE_EQ(cut.seconds(100), 3.5);
  EXPECT_EQ(cut.timecode->text(), "10:00:02:12");
  const TakeStart slow = cut.resampled(100, 30);
  EXPECT_EQ(slow.frame, 106);
  EXPECT_DOUBLE_EQ(slow.seconds(30), 3.5);
  EXPECT_EQ(slow.timecode->text(), "10:00:02:12");
}

}  // namespace
}  // namespace sinew::test
