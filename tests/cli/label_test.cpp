#include <gmock/gmock.h>

#include "core/math/up_axis.hpp"
#include "formats/actor_file.hpp"
#include "formats/marker_file.hpp"
#include "formats/marker_sets.hpp"
#include "sim/performer.hpp"
#include "tests/support/process.hpp"

namespace sinew::test {
namespace {

class LabelCommand : public testing::Test {
 protected:
  void SetUp() override {
    const Actor actor = make_actor(built_in_marker_set("CMU"));
    write_actor(subject_, actor);
    Motion motion = perform(actor.skeleton, 60, 1);
    motion.frames.resize(30);
    truth_ = record_markers(actor, motion, 0.001, 1);
    transform(truth_, world_from_file(UpAxis::kPlusZ).conjugate().toRotationMatrix());
  }

  // Each frame has the markers in another order, and one point that is none of them.
  static MarkerTake without_names(const MarkerTake& take) {
    MarkerTake cloud{
        take.rate, {1}, std::vector<std::string>(take.names.size() + 1), take.frame_count};
    for (std::size_t f = 0; f < take.frame_count; ++f) {
      std::ranges::rotate_copy(take.frame(f), take.frame(f).begin() + static_cast<int>(f),
                               std::back_inserter(cloud.samples));
      cloud.samples.emplace_back(Vec3(4, 4, 4));
    }
    return cloud;
  }

  Scratch scratch_;
  std::filesystem::path subject_ = scratch_ / "actor.toml";
  std::filesystem::path points_ = scratch_ / "points.trc";
  std::filesystem::path output_ = scratch_ / "named.c3d";
  MarkerTake truth_;
};

TEST_F(LabelCommand, NamesPointsInTheirOwnAxesAndKeepsTheRest) {
  write_marker_file(points_, {.take = without_names(truth_), .unit = "m"});
  ASSERT_EQ(run_sinew({"label", points_, "--subject", subject_, "--live", "-o", output_}).status,
            0);
  const MarkerFile named = read_marker_file(output_);
  EXPECT_EQ(named.unit, "m");
  ASSERT_EQ(named.take.names.size(), truth_.names.size() + 1);
  EXPECT_EQ(named.take.at(29, truth_.names.size()), Vec3(4, 4, 4));
  for (std::size_t m = 0; m < truth_.names.size(); ++m) {
    EXPECT_EQ(named.take.names[m], truth_.names[m]);
    EXPECT_LT((named.take.at(29, m).value() - *truth_.at(29, m)).norm(), 1e-6) << truth_.names[m];
  }
}

TEST_F(LabelCommand, FailsClearlyWithoutAnActorToFind) {
  transform(truth_, 2 * Mat3::Identity());
  write_marker_file(points_, {.take = truth_});
  const Outcome absent = run_sinew({"label", points_, "--subject", subject_, "-o", output_});
  EXPECT_EQ(absent.status, 1);
  EXPECT_THAT(absent.err, testing::HasSubstr("no frame shows the actor"));
  EXPECT_FALSE(std::filesystem::exists(output_));
}

}  // namespace
}  // namespace sinew::test
