#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/retarget/reshape.hpp"
#include "formats/bvh/bvh.hpp"
#include "pipeline/edit/library.hpp"
#include "server/document/work.hpp"
#include "sim/point_cloud.hpp"
#include "tests/support/process.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

// Two people among points without names. A correction puts one's wrist marker where their elbow's
// is, which no step would do by itself.
class OneRecipe : public testing::Test {
 protected:
  void SetUp() override {
    std::vector<MarkerTake> people(2, SyntheticTake(2).markers);
    for (Sample& sample : people[1].samples) sample = *sample + Vec3(2, 0, 1);
    MarkerTake raw{.rate = 60, .frame_count = people[0].frame_count};
    for (const PointFrame& frame : make_cloud(people, {.hidden = 0, .ghosts = 0})) {
      raw.names.resize(frame.points.size());
      raw.samples.insert(raw.samples.end(), frame.points.begin(), frame.points.end());
    }
    write_marker_file(take_, {.take = raw});
    run({"label", take_, "-o", scratch_ / "named.c3d"});
    const std::vector<std::string> names = read_marker_file(scratch_ / "named.c3d").take.names;
    const auto wrist =
        std::ranges::find_if(names, [](const std::string& name) { return name.ends_with("LWRA"); });
    ASSERT_NE(wrist, names.end());
    corrected_actor_ = wrist->substr(0, wrist->find(':'));
    corrections_ = fmt::format(
        "version = 1\n[[correction]]\ndo = \"swap\"\nmarker = \"{0}:LWRA\"\nwith = \"{0}:LELB\"\n"
        "frames = [40, 80]\n",
        corrected_actor_);
  }

  static void run(const std::vector<std::string>& arguments) {
    const Outcome outcome = run_sinew(arguments);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }

  // Of the joints of one pose from the other's, once their roots are laid together.
  static double largest_distance(const Motion& a, const Motion& b) {
    const MarkerTake first = joint_paths(a);
    const MarkerTake second = joint_paths(b);
    EXPECT_EQ(first.samples.size(), second.samples.size());
    const Vec3 floor(0, first.samples[0]->y() - second.samples[0]->y(), 0);
    double largest = 0;
    for (std::size_t i = 0; i < std::min(first.samples.size(), second.samples.size()); ++i)
      largest = std::max(largest, (*first.samples[i] - *second.samples[i] - floor).norm());
    return largest;
  }

  Motion written(const std::string& stem, const std::string& actor) const {
    return read_bvh(scratch_ / (stem + "-" + actor + ".bvh"));
  }

  Scratch scratch_;
  std::string take_ = scratch_ / "raw.c3d";
  std::string corrected_actor_, corrections_;
};

TEST_F(OneRecipe, GivesTheSameNumbersToACommandABatchAnEditAndTheViewer) {
  run({"solve", take_, "--clean", "-o", scratch_ / "plain.bvh"});
  scratch_.write("raw.corrections.toml", corrections_);
  run({"solve", take_, "-o", scratch_ / "solved.bvh"});
  run({"retarget", take_, "--character=mannequin", "-o", scratch_ / "command.bvh"});
  scratch_.write("delivery.toml",
                 "version = 1\n[[clip]]\ntake = \"raw.c3d\"\ncharacter = \"mannequin\"\n"
                 "output = \"batch.bvh\"\n");
  run({"batch", scratch_ / "delivery.toml"});
  CharacterCatalog catalog;
  v1::Document document;
  const BakedClip shown =
      open_take(take_, "mannequin", catalog)->evaluate({corrections_}, false, document);
  ASSERT_EQ(shown.scene.actors.size(), 2U);
  EXPECT_GT(
      largest_distance(written("plain", corrected_actor_), written("solved", corrected_actor_)),
      0.001);

  for (std::size_t a = 0; a < 2; ++a) {
    const StreamScene::Actor& actor = shown.scene.actors[a];
    EXPECT_EQ(contents(scratch_ / ("batch-" + actor.name + ".bvh")),
              contents(scratch_ / ("command-" + actor.name + ".bvh")));
    Motion solved{actor.skeleton, shown.scene.rate};
    Motion retargeted{actor.character->skeleton, shown.scene.rate};
    for (std::size_t f = 0; f < shown.frames; ++f) {
      const StreamFrame frame = shown.frame(f);
      solved.frames.push_back({.pose = frame.actors[a].pose.value()});
      retargeted.frames.push_back({.pose = frame.actors[a].character_pose.value()});
    }
    // A BVH is rounded to this.
    constexpr double kSame = 2e-5;
    EXPECT_LT(largest_distance(written("solved", actor.name), solved), kSame);
    write_bvh(scratch_ / "shown.bvh", rooted_at_hips(retargeted, *actor.character));
    EXPECT_TRUE(contents(scratch_ / "shown.bvh") ==
                contents(scratch_ / ("command-" + actor.name + ".bvh")));
    EXPECT_LT(largest_distance(edits::Library().take({take_, actor.name}).motion, solved), 1e-9);
  }
}

}  // namespace
}  // namespace sinew::test
