#include "pipeline/offline/label_points.hpp"

#include <gmock/gmock.h>

#include "core/body/skeleton_template.hpp"
#include "core/math/random.hpp"
#include "formats/file.hpp"
#include "pipeline/offline/solve_take.hpp"
#include "pipeline/offline/take.hpp"
#include "sim/point_cloud.hpp"
#include "tests/detect/strangers.hpp"
#include "tests/support/files.hpp"

namespace sinew::test {
namespace {

NamedPoints name_cloud(std::span<MarkerTake> takes) {
  return name_points({.take = without_names(make_cloud(takes), takes[0].rate)}, "cloud.c3d");
}

TEST(Naming, AMarkerThatShowsOnlyLaterIsStillNamed) {
  MarkerTake truth = stranger(usual_set("CMU"), 12, {.scale = 0.7});
  const auto late =
      static_cast<std::size_t>(std::ranges::find(truth.names, "LSHN") - truth.names.begin());
  // The half that lacks it has more points, and so is the one in which the body is looked for.
  for (std::size_t f = 0; f < truth.frame_count; ++f) {
    for (std::size_t m = 0; m < truth.names.size(); ++m) {
      if (2 * f < truth.frame_count ? m == late : m != late && (m + f / 20) % 12 == 0)
        truth.at(f, m).reset();
    }
  }
  const NamedPoints named = name_cloud(std::span(&truth, 1));
  ASSERT_EQ(named.actors.size(), 1U);
  EXPECT_EQ(named.actors[0].marker_set, "CMU");
  EXPECT_NEAR(body_scale(named.actors[0].actor.skeleton), 0.7, 0.04);
  EXPECT_THAT(named.labelled.take.names, testing::Contains("LSHN"));
  EXPECT_GT(f1_by_name(truth, named.labelled.take), 0.98);
}

TEST(Naming, ThreePeopleOfWhomTwoWearOneSet) {
  std::array truths{stranger(usual_set("CMU"), 3, {.seed = 2}),
                    stranger(usual_set("CMU"), 3, {.seed = 3, .scale = 0.8}),
                    stranger(usual_set("OptiTrack"), 3, {.seed = 4})};
  shift(truths[1], {0.9, 0, 0});
  shift(truths[2], {-2, 0, 1});
  const NamedPoints named = name_cloud(truths);
  ASSERT_EQ(named.actors.size(), 3U);
  for (const MarkerTake& truth : truths) {
    double best = 0;
    for (const NamedActor& found : named.actors)
      best = std::max(best, f1_by_name(truth, named.labelled.take, found.actor.name + ":"));
    EXPECT_GT(best, 0.98);
  }
}

TEST(Naming, AnUnknownSetIsNamedAfterItsBones) {
  MarkerTake truth = stranger(plate_set(), 8);
  const NamedPoints named = name_cloud(std::span(&truth, 1));
  ASSERT_EQ(named.actors.size(), 1U);
  EXPECT_EQ(named.actors[0].source, NameSource::kLearned);
  const MarkerTake& take = named.labelled.take;
  const auto bone_of = [](const std::string& name) { return name.substr(0, name.find('_')); };
  double on_its_bone = 0;
  for (std::size_t f = 0; f < take.frame_count; ++f) {
    for (std::size_t m = 0; m < truth.names.size(); ++m) {
      if (!truth.at(f, m)) continue;
      const auto column = std::ranges::find(take.frame(f), truth.at(f, m)) - take.frame(f).begin();
      on_its_bone += bone_of(take.names.at(column)) == bone_of(truth.names[m]) ? 1 : 0;
    }
  }
  EXPECT_GT(on_its_bone / static_cast<double>(count_seen(truth.samples)), 0.85);
}

TEST(Naming, PointsThatAreNoPersonAreRefused) {
  Random random(2);
  std::vector<Vec3> lump(40);
  for (Vec3& point : lump) point = random.normal3().cwiseProduct(Vec3(0.2, 0.5, 0.15));
  std::vector<PointFrame> carried(120);
  std::vector<PointFrame> noise(120);
  for (std::size_t f = 0; f < carried.size(); ++f) {
    for (const Vec3& point : lump) {
      carried[f].points.emplace_back(point + Vec3(0.01 * static_cast<double>(f), 1, 0));
      noise[f].points.push_back(random.normal3(0.4));
    }
  }
  for (const auto& frames : {carried, noise, std::vector<PointFrame>(5)}) {
    EXPECT_THAT([&] { name_points({.take = without_names(frames)}, "cloud.c3d"); },
                testing::ThrowsMessage<FileError>(testing::HasSubstr("no person is in it")));
  }
}

TEST(Naming, ARealAcrobat) {
  SKIP_WITHOUT_DATA();
  MarkerTake truth = read_marker_file(data_file("takes/cmu-85_02-jump-twist.c3d")).take;
  const NamedPoints named = name_cloud(std::span(&truth, 1));
  EXPECT_GT(f1_by_name(truth, named.labelled.take), 0.98);
}

TEST(Naming, ARawTakeOfAnUnknownSetKneelsAndRunsOff) {
  SKIP_WITHOUT_DATA();
  const Take take = load_take(data_file("takes/raw-kneel-to-run.c3d"));
  ASSERT_EQ(take.performances.size(), 1U);
  EXPECT_EQ(take.up, UpAxis::kPlusZ);
  const Motion motion = solve_take(take.performances[0].actor, take.performances[0].markers).motion;
  const auto joint = [&](std::size_t frame, const char* name) {
    return world_from_joint(motion.skeleton, motion.frames[frame].pose,
                            motion.skeleton.index_of(name));
  };
  EXPECT_LT(std::min(joint(100, "LeftLeg").translation.y(), joint(100, "RightLeg").translation.y()),
            0.15);
  EXPECT_GT(joint(100, "Head").translation.y(), 1.05);
  const Vec3 run = joint(1450, "Hips").translation - joint(1350, "Hips").translation;
  EXPECT_GT(run.norm(), 0.8);
  EXPECT_GT((joint(1400, "Hips").rotation * Vec3::UnitZ()).dot(run.normalized()), 0.6);
}

}  // namespace
}  // namespace sinew::test
