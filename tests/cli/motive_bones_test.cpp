#include <gmock/gmock.h>

#include "formats/bvh/bvh.hpp"
#include "formats/file.hpp"
#include "formats/tables/motive_bones.hpp"
#include "tests/support/files.hpp"
#include "tests/support/motive_bones.hpp"
#include "tests/support/process.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

TEST(MotiveBones, AreReadAsTheMotionThatTheyWere) {
  const Scratch scratch;
  const Motion truth = SyntheticTake(3).motion;
  const std::filesystem::path path = scratch.write("bones.csv", as_motive_bones(truth));
  ASSERT_TRUE(has_only_motive_bones(path));
  const Motion read = read_motive_bones(path).at(0);
  ASSERT_EQ(read.skeleton.size(), truth.skeleton.size());
  for (JointIndex j = 1; j < truth.skeleton.size(); ++j) {
    EXPECT_EQ(read.skeleton[j].parent, truth.skeleton[j].parent) << truth.skeleton[j].name;
    EXPECT_LT((read.skeleton[j].offset - truth.skeleton[j].offset).norm(), 1e-4);
  }

  write_bvh(scratch / "bones.bvh", truth);
  std::vector<MarkerTake> paths;
  for (const std::string source : {"bones.csv", "bones.bvh"}) {
    const std::filesystem::path output = scratch / (source + ".bvh");
    const Outcome outcome =
        run_sinew({"retarget", scratch / source, "--character", "brute", "-o", output});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    paths.push_back(joint_paths(read_bvh(output)));
  }
  ASSERT_EQ(paths[0].samples.size(), paths[1].samples.size());
  for (std::size_t i = 0; i < paths[0].samples.size(); ++i)
    ASSERT_LT((*paths[0].samples[i] - *paths[1].samples[i]).norm(), 0.03)
        << paths[0].names[i % paths[0].names.size()];
}

TEST(MotiveBones, ABadCellIsNamed) {
  const Scratch scratch;
  std::string text = as_motive_bones(SyntheticTake(0.1).motion);
  text.insert(text.find("\n2,0.033333,") + 12, "oops");
  EXPECT_THAT([&] { read_motive_bones(scratch.write("bones.csv", text)); },
              testing::ThrowsMessage<FileError>(testing::HasSubstr("line 9: column 3")));
}

}  // namespace

}  // namespace sinew::test
