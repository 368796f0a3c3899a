#include "formats/marker_file.hpp"

#include "core/math/random.hpp"
#include "formats/c3d/numbers.hpp"
#include "tests/formats/file_checks.hpp"
#include "tests/support/files.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

MarkerFile random_file(std::size_t frames, std::size_t points) {
  Random random(frames + points);
  MarkerFile file{.take = {.rate = 59.94, .start = {7}, .frame_count = frames}};
  for (std::size_t m = 0; m < points; ++m) file.take.names.push_back("M" + std::to_string(m));
  for (std::size_t i = 0; i < frames * points; ++i) {
    file.take.samples.push_back(random.below(10) == 0 ? Sample() : random.normal3());
  }
  return file;
}

class MarkerFormat : public testing::TestWithParam<std::string> {
 protected:
  std::filesystem::path path() const { return scratch_ / ("take." + GetParam()); }

  void expect_round_trip(const MarkerFile& file) const {
    write_marker_file(path(), file);
    const MarkerFile read = read_marker_file(path());
    EXPECT_EQ(read.format, GetParam());
    EXPECT_EQ(read.unit, file.unit);
    EXPECT_EQ(read.take.rate, file.take.rate);
    EXPECT_EQ(read.take.start.frame, file.take.start.frame);
    EXPECT_EQ(read.take.names, file.take.names);
    EXPECT_LT(largest_difference(read.take, file.take), 1e-6);
  }

  Scratch scratch_;
};

INSTANTIATE_TEST_SUITE_P(Both, MarkerFormat, testing::Values("c3d", "trc"));

TEST_P(MarkerFormat, KeepsNamesGapsAndUnits) {
  MarkerFile file = random_file(20, 5);
  file.take.names = {"Zoë:LASI", "left knee", "a \"b\", c", "twice", "twice"};
  for (const char* unit : {"mm", "cm", "m", "in"}) {
    file.unit = unit;
    expect_round_trip(file);
  }
}

TEST_P(MarkerFormat, HoldsMoreThan255Points) { expect_round_trip(random_file(3, 700)); }

TEST_P(MarkerFormat, HoldsFrameNumbersPast16Bits) {
  for (const auto& [first, frames] :
       {std::pair{1, 65535}, {1, 65536}, {7, 70000}, {65000, 1000}, {200000, 10}}) {
    MarkerFile file = random_file(frames, 1);
    file.take.start.frame = first;
    expect_round_trip(file);
  }
}

TEST_P(MarkerFormat, HoldsNoFramesOrNoPoints) {
  expect_round_trip({.take = {.rate = 100, .names = {"A", "B"}}});
  expect_round_trip(random_file(3, 0));
}

TEST_P(MarkerFormat, NumbersPointsThatHaveNoName) {
  MarkerFile file = random_file(2, 3);
  file.take.names[1] = "";
  write_marker_file(path(), file);
  EXPECT_THAT(read_marker_file(path()).take.names, testing::ElementsAre("M0", "*1", "M2"));
}

TEST_P(MarkerFormat, ATruncatedFileGivesItsWholeFrames) {
  MarkerFile whole = random_file(100, 8);
  write_marker_file(path(), whole);
  std::filesystem::resize_file(path(), std::filesystem::file_size(path()) / 2);
  const MarkerTake kept = read_marker_file(path()).take;
  EXPECT_THAT(kept.frame_count, testing::AllOf(testing::Ge(40), testing::Lt(50)));
  whole.take.samples.resize(kept.samples.size());
  whole.take.frame_count = kept.frame_count;
  EXPECT_LT(largest_difference(kept, whole.take), 1e-6);
}

TEST_P(MarkerFormat, RefusesWhatIsNotATake) {
  EXPECT_THAT(refusal(read_marker_file, path()), HasSubstr("No such file"));
  write_file(path(), "");
  EXPECT_THAT(refusal(read_marker_file, path()), HasSubstr("empty"));
  write_file(path(), std::string(2000, 'x'));
  EXPECT_THAT(refusal(read_marker_file, path()), HasSubstr("not a "));
}

TEST_P(MarkerFormat, ADamagedFileIsRefusedOrReadsAsAWholeTake) {
  write_marker_file(path(), random_file(6, 4));
  const std::string sound = contents(path());
  Random random(3);
  for (int trial = 0; trial < 400; ++trial) {
    std::string bytes = sound;
    for (int i = 0; i < 3; ++i) {
      bytes[random.below(i == 0 ? 24 : bytes.size())] = static_cast<char>(random.below(256));
    }
    const auto read_whole = [](const std::filesystem::path& damaged) {
      const MarkerTake take = read_marker_file(damaged).take;
      EXPECT_EQ(take.samples.size(), take.frame_count * take.names.size());
    };
    EXPECT_THAT(refusal(read_whole, scratch_.write("damaged." + GetParam(), bytes)),
                testing::Not(HasSubstr("\n")));
  }
}

// Two frames of one point, with no parameters. `scale` and `rate` are the processor's own bytes.
std::string bare_c3d(c3d::Processor processor, const std::string& scale, const std::string& rate) {
  const auto words = [&](std::initializer_list<int> values) {
    std::string bytes;
    for (const int value : values) {
      c3d::append_word(bytes, static_cast<std::uint16_t>(value));
      if (processor == c3d::Processor::kMips) std::swap(bytes.back(), bytes[bytes.size() - 2]);
    }
    return bytes;
  };
  std::string bytes = "\2P" + words({1, 0, 1, 2, 0}) + scale + words({3, 0}) + rate;
  bytes.resize(512);
  bytes += {1, 'P', 1, static_cast<char>(processor)};
  bytes.resize(1024);
  return bytes + words({200, -400, 600, 0, 1, 2, 3, -1});
}

TEST(C3d, ReadsTheNumbersOfEachProcessor) {
  using enum c3d::Processor;
  using namespace std::string_literals;
  const Scratch scratch;
  // A scale of 0.5 and a rate of 25.
  for (const std::string& bytes : {bare_c3d(kIntel, "\0\0\0\x3F"s, "\0\0\xC8\x41"s),
                                   bare_c3d(kDec, "\0\x40\0\0"s, "\xC8\x42\0\0"s),
                                   bare_c3d(kMips, "\x3F\0\0\0"s, "\x41\xC8\0\0"s)}) {
    const MarkerFile file = read_marker_file(scratch.write("bare.C3D", bytes));
    EXPECT_EQ(file.take.rate, 25);
    EXPECT_FALSE(file.unit_stated);
    const MarkerTake expected{25, {1}, {"*0"}, 2, {Vec3(0.1, -0.2, 0.3), std::nullopt}};
    EXPECT_LT(largest_difference(file.take, expected), 1e-12);
  }
}

TEST(C3d, CountsFramesByLengthWhenTheHeaderIsStuckAt65535) {
  const Scratch scratch;
  MarkerFile file = random_file(66001, 1);
  write_marker_file(scratch / "long.c3d", file);
  const std::string bytes = replaced(replaced(contents(scratch / "long.c3d"), "TRIAL", "OTHER"),
                                     "LONG_FRAMES", "LOST_FRAMES");
  EXPECT_EQ(read_marker_file(scratch.write("long.c3d", bytes)).take.frame_count, 66001);
}

TEST(C3d, OnlyFilledSamplesHaveResidualZero) {
  const Scratch scratch;
  MarkerFile file{.take = {100, {1}, {"A", "B"}, 1, {Vec3(1, 2, 3), Vec3(4, 5, 6)}}};
  write_marker_file(scratch / "a.c3d", file);
  EXPECT_THAT(read_marker_file(scratch / "a.c3d").residuals, testing::ElementsAre(0x101, 0x101));
  file.filled = {false, true};
  write_marker_file(scratch / "a.c3d", file);
  EXPECT_THAT(read_marker_file(scratch / "a.c3d").residuals, testing::ElementsAre(0x101, 0));
}

TEST(C3d, AHeaderThatTheParametersContradictIsNotBelievedBlindly) {
  const Scratch scratch;
  const MarkerFile file = random_file(100, 8);
  write_marker_file(scratch / "a.c3d", file);
  const std::string sound = contents(scratch / "a.c3d");
  // The count of points, and the last frame.
  for (const std::size_t at : {2, 8}) {
    std::string bytes = sound;
    bytes[at] = 7;
    EXPECT_LT(largest_difference(read_marker_file(scratch.write("a.c3d", bytes)).take, file.take),
              1e-6)
        << at;
  }
  std::string rate;
  c3d::append_float(rate, 100);
  const auto path = scratch.write("a.c3d", std::string(sound).replace(20, 4, rate));
  EXPECT_THAT(refusal(read_marker_file, path), HasSubstr("100 Hz, but POINT:RATE says 59.9401 Hz"));
  EXPECT_EQ(read_marker_file_given_rate(path, 60).take.frame_count, 100);
}

TEST(C3d, RemembersWhichPointsAreModelOutputs) {
  const Scratch scratch;
  MarkerFile file = random_file(2, 3);
  file.model_outputs = {"M1"};
  write_marker_file(scratch / "take.c3d", file);
  EXPECT_EQ(read_marker_file(scratch / "take.c3d").model_outputs, file.model_outputs);
}

}  // namespace
}  // namespace sinew::test
