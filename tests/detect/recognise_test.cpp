#include "core/detect/recognise.hpp"

#include <gtest/gtest.h>

#include "core/math/random.hpp"
#include "core/track/stitch.hpp"
#include "formats/marker_sets.hpp"
#include "formats/template_file.hpp"
#include "sim/point_cloud.hpp"
#include "tests/detect/strangers.hpp"

namespace sinew::test {
namespace {

// The take's own names are the answer, which the search is not told.
void expect_recognised(const MarkerTake& take, const std::string& set, std::size_t extras = 0) {
  const std::optional<Recognition> found = recognise_set(take, built_in_set_layouts());
  ASSERT_TRUE(found);
  EXPECT_EQ(found->layout->name, set);
  EXPECT_EQ(found->likeness, Likeness::kSame);
  EXPECT_EQ(found->extras.size(), extras);
  std::size_t named = 0;
  for (std::size_t s = 0; s < found->columns.size(); ++s) {
    if (!found->columns[s]) continue;
    ++named;
    EXPECT_EQ(take.names[*found->columns[s]], found->layout->sites[s].marker.name);
  }
  EXPECT_EQ(named + extras, take.names.size());
}

TEST(Trajectories, EachMarkerGetsOneColumnThroughGapsAndGhosts) {
  MarkerTake truth = stranger(usual_set("CMU"), 6);
  const std::vector<PointFrame> cloud = make_cloud(std::span(&truth, 1));
  const MarkerTake found = find_trajectories(cloud, kDetectionRate);
  ASSERT_EQ(found.frame_count, truth.frame_count);
  double together = 0;
  for (std::size_t m = 0; m < truth.names.size(); ++m) {
    std::vector<double> frames(found.names.size());
    for (std::size_t f = 0; f < truth.frame_count; ++f) {
      for (std::size_t c = 0; truth.at(f, m) && c < frames.size(); ++c)
        frames[c] += found.at(f, c) == truth.at(f, m) ? 1 : 0;
    }
    together += std::ranges::max(frames);
  }
  EXPECT_GT(together / static_cast<double>(count_seen(truth.samples)), 0.97);
  EXPECT_LE(found.names.size(), truth.names.size() + 3);
}

TEST(Recognise, EachSetOnAChildAndOnAGiantAnyWayUp) {
  Random random(3);
  for (const SetLayout& layout : built_in_set_layouts()) {
    for (const double scale : {0.55, 1.4}) {
      SCOPED_TRACE(layout.name + " at " + std::to_string(scale));
      MarkerTake take =
          stranger(usual_set(layout.name), 2,
                   {.seed = random.below(100), .scale = scale, .misplacement_m = 0.012 * scale});
      transform(take, random.rotation().toRotationMatrix());
      expect_recognised(take, layout.name);
    }
  }
}

TEST(Recognise, ASetWithMarkersLeftOffAndAdded) {
  MarkerSet set = usual_set("Plug-in Gait");
  std::erase_if(set.markers, [](const WornMarker& marker) {
    return marker.name.ends_with("HD") || marker.name.ends_with("UPA") ||
           marker.name.ends_with("PSI");
  });
  const auto bone = [](const char* name) { return human_skeleton().index_of(name); };
  set.markers.push_back({"SACR", bone("Hips"), {0, 0.035, -0.13}});
  set.markers.push_back({"LKNM", bone("LeftUpLeg"), {-0.06, -0.42, 0}});
  set.markers.push_back({"calf", bone("RightLeg"), {0, -0.12, -0.07}});
  set.markers.push_back({"hamstring", bone("LeftUpLeg"), {-0.02, -0.15, -0.09}});
  expect_recognised(stranger(set, 2), "Plug-in Gait", 2);
}

TEST(Recognise, AnotherSetIsNotTakenForABuiltInOne) {
  const auto found = recognise_set(stranger(plate_set(), 2), built_in_set_layouts());
  EXPECT_TRUE(!found || found->likeness != Likeness::kSame);
}

}  // namespace
}  // namespace sinew::test
