#include <gmock/gmock.h>

#include <random>

#include "pipeline/offline/clean_take.hpp"
#include "tests/formats/file_checks.hpp"
#include "tests/support/files.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

using cleanup::RepairKind;
using testing::HasSubstr;

class Cleaning : public testing::Test {
 protected:
  static const MarkerTake& truth() {
    static const SyntheticTake take(8);
    return take.markers;
  }
  static std::size_t column(const std::string& name) {
    const std::size_t found = std::ranges::find(truth().names, name) - truth().names.begin();
    EXPECT_LT(found, truth().names.size()) << name;
    return found;
  }

  void hide(const std::string& name, const FrameRange& frames) {
    for (std::size_t f = frames.begin; f < frames.end; ++f) file_.take.at(f, column(name)).reset();
  }
  void exchange(const std::string& one, const std::string& other, const FrameRange& frames) {
    for (std::size_t f = frames.begin; f < frames.end; ++f)
      std::swap(file_.take.at(f, column(one)), file_.take.at(f, column(other)));
  }
  CleanedTake clean(const CleanTakeOptions& options = {}) {
    return clean_take(file_, scratch_ / "walk.c3d", options);
  }
  void correct(const std::string& entries) {
    scratch_.write("walk.corrections.toml", "version = 1\n[[correction]]\n" + entries);
  }
  double error() const { return largest_difference(file_.take, truth()); }

  Scratch scratch_;
  MarkerFile file_{.take = truth()};
};

TEST_F(Cleaning, LeavesASoundTakeAsItIs) {
  const CleanedTake cleaned = clean();
  EXPECT_THAT(cleaned.repairs, testing::IsEmpty());
  EXPECT_THAT(cleaned.questions, testing::IsEmpty());
  EXPECT_EQ(error(), 0);
}

TEST_F(Cleaning, UndoesASwapToTheFrame) {
  exchange("LKNE", "RKNE", {100, 190});
  const CleanedTake cleaned = clean();
  EXPECT_EQ(error(), 0);
  ASSERT_EQ(cleaned.repairs.size(), 1);
  EXPECT_EQ(cleaned.repairs[0].kind, RepairKind::kSwap);
  EXPECT_EQ(cleaned.repairs[0].frames, (FrameRange{100, 190}));
}

TEST_F(Cleaning, RemovesASpike) {
  *file_.take.at(200, column("LELB")) += Vec3(0.05, 0, 0.03);
  const CleanedTake cleaned = clean();
  EXPECT_LT(error(), 0.004);
  ASSERT_EQ(cleaned.repairs.size(), 1);
  EXPECT_EQ(cleaned.repairs[0].kind, RepairKind::kSpike);
}

TEST_F(Cleaning, FillsAGapAndMarksThatAlone) {
  hide("RANK", {120, 180});
  clean();
  EXPECT_LT(error(), 0.008);
  write_marker_file(scratch_ / "out.c3d", file_);
  MarkerFile written = read_marker_file(scratch_ / "out.c3d");
  EXPECT_THAT(clean_take(written, scratch_ / "out.c3d").repairs, testing::IsEmpty());
  ASSERT_EQ(written.filled.size(), truth().samples.size());
  for (std::size_t i = 0; i < truth().samples.size(); ++i) {
    const std::size_t frame = i / truth().names.size();
    const bool hidden = i % truth().names.size() == column("RANK") && frame >= 120 && frame < 180;
    ASSERT_EQ(written.filled[i], hidden) << i;
    ASSERT_TRUE(hidden || file_.take.samples[i] == truth().samples[i]) << i;
  }
}

TEST_F(Cleaning, EachMethodJoinsBothEndsSmoothly) {
  const auto bend_at = [knee = column("LKNE")](const MarkerTake& take, std::size_t f) {
    return (*take.at(f - 1, knee) - 2 * *take.at(f, knee) + *take.at(f + 1, knee)).norm();
  };
  double sharpest = 0;
  for (std::size_t f = 120; f < 200; ++f) sharpest = std::max(sharpest, bend_at(truth(), f));
  for (const std::string method : {"spline", "rigid", "learned", "skeleton"}) {
    file_ = {.take = truth()};
    correct("do = 'fill'\nmarker = 'lkne'\nframes = [151, 165]\nmethod = '" + method + "'");
    const CleanedTake cleaned = clean();
    ASSERT_EQ(cleaned.repairs.size(), 1) << method;
    EXPECT_EQ(cleanup::kFillNames.at(static_cast<std::size_t>(cleaned.repairs[0].method)), method);
    EXPECT_EQ(cleaned.repairs[0].frames, (FrameRange{150, 165}));
    for (const std::size_t end : {149, 150, 164, 165})
      EXPECT_LT(bend_at(file_.take, end), sharpest) << method;
  }
}

TEST_F(Cleaning, JoinsAnUnlabelledPieceToItsMarker) {
  std::vector<std::optional<std::size_t>> columns(truth().names.size() + 1);
  for (std::size_t m = 0; m < truth().names.size(); ++m) columns[m] = m;
  file_.take = select_markers(truth(), columns);
  file_.take.names.back() = "*99";
  for (std::size_t f = 200; f < 300; ++f)
    std::swap(file_.take.at(f, column("RELB")), file_.take.at(f, columns.size() - 1));
  EXPECT_EQ(clean().repairs.at(0).kind, RepairKind::kJoin);
  columns.pop_back();
  EXPECT_EQ(largest_difference(select_markers(file_.take, columns), truth()), 0);
}

TEST_F(Cleaning, SaysWhatItWillNotDecide) {
  for (const std::string& name : truth().names) hide(name, {100, 300});
  const CleanedTake cleaned = clean();
  EXPECT_EQ(cleaned.questions.size(), truth().names.size());
  EXPECT_EQ(count_seen(file_.take.frame(200)), 0);
}

TEST_F(Cleaning, APersonOverrulesIt) {
  exchange("LKNE", "RKNE", {100, 190});
  const MarkerTake as_given = file_.take;
  correct("do = 'keep'\nmarker = 'LKNE'\n[[correction]]\ndo = 'keep'\nmarker = 'RKNE'");
  clean();
  EXPECT_EQ(largest_difference(file_.take, as_given), 0);
  correct("do = 'swap'\nmarker = 'LKNE'\nwith = 'RKNE'\nframes = [101, 190]");
  EXPECT_TRUE(clean().repairs.at(0).by_hand);
  EXPECT_EQ(error(), 0);
}

TEST_F(Cleaning, AFaultInACorrectionNamesItsLine) {
  const auto fault = [&](const std::string& entry) {
    correct(entry);
    return refusal([&](const auto& /*path*/) { clean(); }, {});
  };
  EXPECT_THAT(fault("do = 'mend'\nmarker = 'LKNE'"), HasSubstr("line 2: `do` is one of"));
  EXPECT_THAT(fault("do = 'fill'\nmarker = 'NOSE'"), HasSubstr("has no marker"));
  EXPECT_THAT(fault("do = 'fill'\nmarker = 'LKNE'\nframe = 3"), HasSubstr("line 5"));
  EXPECT_THAT(fault("do = 'fill'\nmarker = 'LKNE'\nframes = [9, 3]"), HasSubstr("[first, last]"));
}

TEST_F(Cleaning, SmoothingTakesNoiseWithNoLagAndKeepsAnImpact) {
  constexpr double kRate = 200;
  const auto ball_at = [](std::size_t f) {
    const double t = std::abs(f / kRate - 1);
    return Vec3(f / kRate, 4.9 * t * (1.2 - t), 0);
  };
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, 0.0005);
  file_ = {.take = {kRate, {1}, {"ball"}, 400}};
  for (std::size_t f = 0; f < 400; ++f)
    file_.take.samples.emplace_back(ball_at(f) + Vec3::NullaryExpr([&] { return noise(random); }));
  correct("do = 'keep'\nmarker = 'ball'\nframes = [1, 1]");
  clean({.smooth_hz = 8});
  double squares = 0;
  for (std::size_t f = 40; f < 140; ++f)
    squares += (*file_.take.at(f, 0) - ball_at(f)).squaredNorm();
  EXPECT_LT(std::sqrt(squares / 100), 0.0004);
  EXPECT_LT((*file_.take.at(200, 0) - ball_at(200)).norm(), 0.002);
}

}  // namespace
}  // namespace sinew::test
