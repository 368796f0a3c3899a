#include <gmock/gmock.h>

#include <regex>
#include <set>

#include "pipeline/offline/verdict/quality.hpp"
#include "pipeline/offline/verdict/verdict.hpp"
#include "tests/pipeline/staged.hpp"
#include "tests/support/files.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

std::set<std::string> measured_limbs(const Actor& actor) {
  std::set<std::string> limbs;
  for (const BodyPart& part : template_of(actor.skeleton).parts) {
    if (part.is_limb() && actor.skeleton[part.root].kind != JointKind::kFixed)
      limbs.insert(part.name);
  }
  return limbs;
}

struct PartOfBody {
  const char* name;
  // A regular expression for the bones that have markers.
  const char* bones;
  std::set<std::string> limbs;
  bool also_nameless = true;
};

class PartialBodies : public testing::TestWithParam<PartOfBody> {};

TEST_P(PartialBodies, AreSolvedAndTheRestIsHeld) {
  const SyntheticTake whole(kRoutineSeconds, 30);
  const Skeleton& truth = whole.actor.skeleton;
  std::vector<std::size_t> kept;
  for (std::size_t m = 0; m < whole.actor.markers.size(); ++m) {
    if (std::regex_match(truth[whole.actor.markers[m].bone].name, std::regex(GetParam().bones)))
      kept.push_back(m);
  }
  MarkerTake part = select_markers(whole.markers, kept);
  for (const bool nameless : {false, true}) {
    SCOPED_TRACE(nameless);
    if (nameless && !GetParam().also_nameless) return;
    for (std::size_t m = 0; m < kept.size() && nameless; ++m) part.names[m] = std::to_string(m);
    const Performance found = load(part).performances.at(0);
    ASSERT_EQ(measured_limbs(found.actor), GetParam().limbs);
    EXPECT_EQ(found.actor.markers.size(), kept.size());
    for (const bool live : {false, true}) {
      const Motion motion =
          solve_take(found.actor, found.markers, {.live = live, .smooth = !live}).motion;
      for (const BodyPart& limb : template_of(truth).parts) {
        if (!limb.is_limb()) continue;
        const JointIndex middle = motion.skeleton.index_of(truth[limb.middle].name);
        Spread miss;
        for (std::size_t f = 0; f < motion.frames.size(); f += 10) {
          const Pose& pose = motion.frames[f].pose;
          if (GetParam().limbs.contains(limb.name)) {
            miss.add((world_from_joint(motion.skeleton, pose, middle).translation -
                      world_from_joint(truth, whole.motion.frames[f].pose, limb.middle).translation)
                         .norm());
          } else {
            ASSERT_LT(
                pose.rotations[middle].angularDistance(motion.frames[0].pose.rotations[middle]),
                1e-6)
                << limb.name;
          }
        }
        EXPECT_LT(miss.mean(), nameless ? 0.05 : 0.04) << limb.name;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    Pipeline, PartialBodies,
    testing::Values(PartOfBody{"Legs", "Hips|.*(Leg|Foot|ToeBase)", {"left leg", "right leg"}},
                    PartOfBody{"NoArms", "(?!.*(Arm|Hand)).*", {"left leg", "right leg"}},
                    PartOfBody{
                        "UpperBody", "(?!.*(Leg|Foot|ToeBase)).*", {"left arm", "right arm"}},
                    PartOfBody{"OneSide", "(?!Left).*", {"right arm", "right leg"}},
                    PartOfBody{"Amputee",
                               "(?!Left(Leg|Foot|ToeBase)).*",
                               {"left arm", "right arm", "left leg", "right leg"}},
                    PartOfBody{"OneArm", "Right(Shoulder|Arm|ForeArm|Hand)", {"right arm"}, false}),
    [](const auto& test) { return test.param.name; });

TEST(PartialBody, AHandWithNoMarkerOnItsArmIsStillItsOwners) {
  const SyntheticTake whole(kRoutineSeconds, 30);
  std::vector<std::size_t> kept;
  for (std::size_t m = 0; m < whole.actor.markers.size(); ++m) {
    const std::string& bone = whole.actor.skeleton[whole.actor.markers[m].bone].name;
    if (!std::regex_match(bone, std::regex("Right(Shoulder|Arm|ForeArm)"))) kept.push_back(m);
  }
  const Take take = load(select_markers(whole.markers, kept));
  ASSERT_EQ(take.performances.size(), 1U);
  EXPECT_EQ(take.performances[0].actor.markers.size(), kept.size());
}

struct FieldTake {
  const char* file;
  std::size_t arms;
  std::size_t legs;
};

class FieldTakes : public testing::TestWithParam<FieldTake> {};

TEST_P(FieldTakes, HaveTheLimbsThatWereMarkedAndEachMarkerWhereItsNameSays) {
  SKIP_WITHOUT_DATA();
  const Performance found =
      load_take(data_file(std::string("field/") + GetParam().file)).performances.at(0);
  const std::set<std::string> limbs = measured_limbs(found.actor);
  EXPECT_EQ(limbs.count("left arm") + limbs.count("right arm"), GetParam().arms);
  EXPECT_EQ(limbs.count("left leg") + limbs.count("right leg"), GetParam().legs);
  for (const Finding& finding : judge_subject(found)) EXPECT_FALSE(finding.doubts) << finding.text;
  const Motion motion = solve_take(found.actor, found.markers).motion;
  for (const Finding& finding :
       judge_motion(found, motion, assess(found.actor, found.markers, motion)))
    EXPECT_NE(finding.kind, FindingKind::kPosture) << finding.text;
}

INSTANTIATE_TEST_SUITE_P(
    Pipeline, FieldTakes,
    testing::Values(
        FieldTake{"child-walk.c3d", 2, 2}, FieldTake{"cmu-dance-virtual-points.c3d", 2, 2},
        FieldTake{"hockey-stick.c3d", 2, 2}, FieldTake{"legs-cgm24.c3d", 0, 2},
        FieldTake{"legs-oxford-foot.c3d", 0, 2}, FieldTake{"legs-pig13.c3d", 0, 2},
        FieldTake{"legs-shoulders-small.c3d", 0, 2}, FieldTake{"legs-trunk-static.trc", 0, 2},
        FieldTake{"legs-trunk-treadmill.c3d", 0, 2}, FieldTake{"opencap-walk.trc", 2, 2},
        FieldTake{"treadmill-heel-toe.c3d", 2, 2}, FieldTake{"upper-one-arm-box.c3d", 1, 0},
        FieldTake{"upper-one-arm-robot.c3d", 1, 0},
        FieldTake{"upper-wheelchair-one-side.c3d", 1, 0},
        FieldTake{"upper-wheelchair-racing.c3d", 2, 0}),
    [](const auto& test) { return plain_name(test.param.file); });

}  // namespace

}  // namespace sinew::test
