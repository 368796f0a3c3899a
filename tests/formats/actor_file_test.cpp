#include "formats/actor_file.hpp"

#include <gmock/gmock.h>

#include "formats/file.hpp"
#include "formats/marker_sets.hpp"
#include "formats/template_file.hpp"
#include "tests/support/files.hpp"

namespace sinew::test {
namespace {

Actor sample_actor() {
  return {"Zoë \"Z\"\n", scaled_template(human_skeleton(), 0.9),
          built_in_marker_set("Vicon 53").markers};
}

TEST(ActorFile, KeepsAnActor) {
  const Scratch folder;
  const Actor actor = sample_actor();
  write_actor(folder / "a.toml", actor, {"a note\nversion = 7"});
  const Actor read = read_actor(folder / "a.toml");
  EXPECT_EQ(read.name, actor.name);
  ASSERT_EQ(read.markers.size(), actor.markers.size());
  for (std::size_t m = 0; m < actor.markers.size(); ++m) {
    EXPECT_EQ(read.markers[m].name, actor.markers[m].name);
    EXPECT_EQ(read.markers[m].bone, actor.markers[m].bone);
    EXPECT_LT((read.markers[m].offset - actor.markers[m].offset).norm(), 1e-5);
  }
  for (JointIndex j = 0; j < actor.skeleton.size(); ++j) {
    EXPECT_LT((read.skeleton.bone(j) - actor.skeleton.bone(j)).norm(), 1e-5);
  }
  EXPECT_EQ(read.skeleton[read.skeleton.index_of("LeftToeBase")].kind, JointKind::kHinge);
}

TEST(ActorFile, NamesTheLineOfEachMistake) {
  const Scratch folder;
  write_actor(folder / "good.toml", sample_actor());
  const auto error_after = [&](const std::string& from, const std::string& to) -> std::string {
    std::string text = contents(folder / "good.toml");
    text.replace(text.find(from), from.size(), to);
    try {
      read_actor(folder.write("bad.toml", text));
    } catch (const FileError& error) {
      return error.what();
    }
    return "accepted";
  };
  using testing::HasSubstr;
  EXPECT_THAT(error_after("version = 1", "version = 2"),
              HasSubstr("bad.toml: line 2: this is an actor of version 2"));
  EXPECT_THAT(error_after("\"Head\"", "\"Hed\""),
              HasSubstr("line 7: there is no bone named \"Hed\""));
  EXPECT_THAT(error_after("offset = [0.00000, 0.17000", "offset = [0, 170"),
              HasSubstr("line 7: offset must be three numbers, in metres"));
  EXPECT_THAT(error_after("offset = [0.00000", "offset = [nan"),
              HasSubstr("line 7: offset must be"));
  EXPECT_THAT(error_after("\"C7\"", "\"ARIEL\""),
              HasSubstr("line 8: there is already a marker named ARIEL"));
  EXPECT_THAT(error_after("\nNeck = ", "\n#"), HasSubstr("the bone Neck is missing"));
  EXPECT_THAT(error_after("parent = \"Neck\"", "parent = \"Hips\""),
              HasSubstr("Head hangs from Neck"));
  EXPECT_THAT(error_after("\"human\"", "\"horse\""), HasSubstr("the only built-in template"));
  EXPECT_THAT(error_after("markers = [", "markers = "), HasSubstr("line 6"));
}

TEST(MarkerSets, PutEveryMarkerNearTheSkin) {
  ASSERT_EQ(built_in_marker_sets().size(), 12U);
  for (const MarkerSet& set : built_in_marker_sets()) {
    for (const WornMarker& marker : set.markers) {
      if (marker.name.find("HJC") != std::string::npos) continue;  // A joint centre.
      double height = 1;
      for (const SegmentCapsule& capsules : capsules_of(human_skeleton())) {
        const Vec3 apart = human_skeleton().rest_position(marker.bone) -
                           human_skeleton().rest_position(capsules.bone);
        height = std::min(height, capsules.capsule.distance(marker.offset + apart));
      }
      EXPECT_NEAR(height, 0.01, 0.05) << set.name << " " << marker.name;
    }
  }
}

}  // namespace
}  // namespace sinew::test
