#include "pipeline/offline/take.hpp"

#include <gmock/gmock.h>

#include "core/math/rotation.hpp"
#include "formats/file.hpp"
#include "tests/pipeline/staged.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

MotionError solved_error(const MarkerTake& markers, const Motion& truth) {
  const Take take = load(markers);
  const Performance& found = take.performances.at(0);
  const MotionError error = error_between(solve_take(found.actor, found.markers).motion, truth);
  testing::Test::RecordProperty("joint_error_mm", std::to_string(1000 * error.mean_m));
  testing::Test::RecordProperty("rotation_error_deg", std::to_string(error.mean_degrees));
  return error;
}

template <class Path>
void add_point(MarkerTake& take, const std::string& name, const Path& path) {
  std::vector<Sample> samples;
  for (std::size_t f = 0; f < take.frame_count; ++f) {
    samples.insert(samples.end(), take.frame(f).begin(), take.frame(f).end());
    samples.emplace_back(path(f));
  }
  take.samples = samples;
  take.names.push_back(name);
}

std::string reason_for(const Take& take, const std::string& name) {
  const auto point = std::ranges::find(take.left_out, name, &LeftOut::name);
  return point == take.left_out.end() ? "used" : point->reason_text();
}

class FitOfAnySeed : public testing::TestWithParam<int> {};

TEST_P(FitOfAnySeed, FindsJointCentresThoughMarkersAreMisplaced) {
  const Staged staged("CMU", {.seed = static_cast<std::uint64_t>(GetParam()),
                              .scale = 0.85 + 0.06 * GetParam(),
                              .misplacement_m = 0.02});
  const MotionError error = solved_error(staged.markers, staged.motion);
  EXPECT_LT(error.mean_m, 0.008);
  EXPECT_LT(error.mean_degrees, 3);
}

INSTANTIATE_TEST_SUITE_P(Take, FitOfAnySeed, testing::Values(1, 2, 3, 4));

class UnknownNames : public testing::TestWithParam<const char*> {};

TEST_P(UnknownNames, StillGiveTheSameBody) {
  const Staged staged(GetParam(), {.seed = 7, .scale = 0.95}, 0.0005, 60);
  EXPECT_LT(solved_error(renamed(staged.markers), staged.motion).mean_m, 0.025);
}

INSTANTIATE_TEST_SUITE_P(Take, UnknownNames,
                         testing::Values("CMU", "Vicon 53", "ISB", "OptiTrack"));

TEST(Take, AChildIsFoundWithoutNames) {
  const Staged staged("CMU", {.seed = 3, .scale = 0.65, .misplacement_m = 0.005}, 0.0005, 60);
  EXPECT_LT(solved_error(renamed(staged.markers), staged.motion).mean_m, 0.02);
}

TEST(Take, NamesWithTheSidesExchangedAreOverruled) {
  Staged staged("CMU", {}, 0.0005, 60);
  for (std::string& name : staged.markers.names) {
    if (name != "RBAC" && (name[0] == 'L' || name[0] == 'R')) name[0] = name[0] == 'L' ? 'R' : 'L';
  }
  EXPECT_LT(solved_error(staged.markers, staged.motion).mean_m, 0.02);
}

TEST(Take, FindsTheUpAxisAndAWrongUnit) {
  Staged staged("CMU", {}, 0.0005, 30);
  // Metres read as millimetres, with -X up.
  transform(staged.markers,
            0.001 * world_from_file(UpAxis::kMinusX).conjugate().toRotationMatrix());
  const Take take = load(staged.markers);
  EXPECT_EQ(take.up, UpAxis::kMinusX);
  EXPECT_DOUBLE_EQ(take.unit_factor, 1000);
}

TEST(Take, APersonWhoLiesThroughoutIsNotStoodUp) {
  Staged staged("CMU", {}, 0.0005, 30);
  const Pose standing = staged.motion.frames[0].pose;
  for (PoseFrame& frame : staged.motion.frames) {
    frame.pose = standing;
    frame.pose.root_position = {2, 0.16, 3};
    frame.pose.rotations[0] = about(Vec3::UnitX(), -kPi / 2);
  }
  EXPECT_EQ(load(record_markers(staged.actor, staged.motion, 0.0005, 1)).up, UpAxis::kPlusY);
}

TEST(Take, NoFrameNeedShowEveryMarker) {
  Staged staged("CMU", {}, 0.0005, 60);
  MarkerTake& markers = staged.markers;
  for (std::size_t f = 0; f < markers.frame_count; ++f) {
    for (std::size_t m = 0; m < markers.names.size(); ++m) {
      if ((f / 20 + m) % 9 == 0) markers.at(f, m).reset();
    }
  }
  EXPECT_LT(solved_error(markers, staged.motion).mean_m, 0.012);
  EXPECT_LT(solved_error(renamed(markers), staged.motion).mean_m, 0.025);
}

TEST(Take, LeavesOutWhatIsNotOnTheBodyAndSaysWhy) {
  Staged staged("CMU", {}, 0.0005, 30);
  const MarkerTake worn = staged.markers;
  MarkerTake& take = staged.markers;
  Random random(1);
  const auto on_bone = [&](const char* bone, const Vec3& offset, double noise) {
    return [&, bone, offset, noise](std::size_t f) {
      const Skeleton& skeleton = staged.actor.skeleton;
      return Vec3(
          world_from_joint(skeleton, staged.motion.frames[f].pose, skeleton.index_of(bone)) *
              offset +
          random.normal3(noise));
    };
  };
  add_point(take, "*41", on_bone("Head", {0, 0.2, 0}, 0.0005));
  add_point(take, "Floor",
            [&](std::size_t) { return Vec3(Vec3(3, 0, 3) + random.normal3(0.0005)); });
  add_point(take, "Sword", on_bone("RightHand", {-0.1, 0, 0.45}, 0.0005));
  add_point(take, "Belt", on_bone("Hips", {0.17, 0, 0}, 0.0005));
  add_point(take, "Again", [&](std::size_t f) { return *worn.at(f, 0); });
  for (int i = 0; i < 4; ++i)
    add_point(take, "Axis" + std::to_string(i), on_bone("Hips", 0.1 * random.direction(), 0));

  const Take loaded = load(take);
  EXPECT_EQ(reason_for(loaded, "*41"), "unlabelled");
  EXPECT_EQ(reason_for(loaded, "Floor"), "not on a body");
  EXPECT_EQ(reason_for(loaded, "Sword"), "not on a body");
  EXPECT_EQ(reason_for(loaded, "Again"), "copy of another marker");
  EXPECT_EQ(reason_for(loaded, "Axis2"), "virtual");
  EXPECT_EQ(reason_for(loaded, "Belt"), "used");
  EXPECT_EQ(loaded.performances.at(0).actor.markers.size(), worn.names.size() + 1);
}

TEST(Take, TwoActorsAreToldApartWithoutPrefixes) {
  const Staged tall("CMU", {.seed = 1, .scale = 1.08}, 0.0005, 30);
  const Staged small("CMU", {.seed = 2, .scale = 0.85}, 0.0005, 30);
  MarkerTake both = tall.markers;
  for (std::size_t m = 0; m < small.markers.names.size(); ++m) {
    add_point(both, "", [&](std::size_t f) {
      return Vec3(*small.markers.at((f + 100) % both.frame_count, m) + Vec3(3, 0, 0));
    });
  }
  const Take take = load(renamed(both));
  std::vector<double> sizes;
  sizes.reserve(take.performances.size());
  for (const Performance& performance : take.performances)
    sizes.push_back(body_scale(performance.actor.skeleton));
  EXPECT_THAT(sizes, testing::UnorderedElementsAre(
                         testing::DoubleNear(body_scale(tall.actor.skeleton), 0.04),
                         testing::DoubleNear(body_scale(small.actor.skeleton), 0.04)));
}

TEST(Take, APerfectlyRigidTakeIsNotMistakenForVirtualPoints) {
  const Staged staged("CMU", {}, 0, 30);
  EXPECT_THAT(load(staged.markers).left_out, testing::IsEmpty());
}

TEST(Take, ARefitKeepsTheBonesThatAPersonChose) {
  const Staged staged("CMU", {}, 0.0005, 30);
  Actor corrected = load(staged.markers).performances.at(0).actor;
  const JointIndex foot = corrected.skeleton.index_of("LeftFoot");
  std::ranges::find(corrected.markers, "LANK", &WornMarker::name)->bone = foot;
  std::erase_if(corrected.markers, [](const WornMarker& marker) { return marker.name == "RBAC"; });
  const Take take = load(staged.markers, {.subjects = {corrected}, .refit = true});
  const Performance& found = take.performances.at(0);
  const WornMarker& ankle = *std::ranges::find(found.actor.markers, "LANK", &WornMarker::name);
  EXPECT_EQ(ankle.bone, foot);
  EXPECT_LT(ankle.offset.norm(), 0.07);
  EXPECT_LT(found.fit_residual_m, 0.002);
  EXPECT_EQ(reason_for(take, "RBAC"), "not in the saved actor");
}

TEST(Take, ASavedActorServesAnotherTake) {
  const Staged staged("CMU", {}, 0.0005, 60);
  const Actor saved = load(staged.markers).performances.at(0).actor;
  const Motion other = perform(staged.actor.skeleton, 60, 9);
  const Take take = load(record_markers(staged.actor, other, 0.0005, 9), {.subjects = {saved}});
  EXPECT_LT(error_between(solve_take(saved, take.performances.at(0).markers).motion, other).mean_m,
            0.008);
  EXPECT_THAT([&] { load(renamed(staged.markers), {.subjects = {saved}}); },
              testing::ThrowsMessage<FileError>(HasSubstr("only 0 of the 41 markers")));
}

}  // namespace
}  // namespace sinew::test
