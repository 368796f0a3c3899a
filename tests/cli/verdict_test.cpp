#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "core/math/rotation.hpp"
#include "core/math/statistics.hpp"
#include "formats/bvh/bvh.hpp"
#include "tests/support/animal.hpp"
#include "tests/support/process.hpp"
#include "tests/support/synthetic_take.hpp"

namespace sinew::test {
namespace {

class Verdicts : public testing::Test {
 protected:
  // Runs the command on `take.markers`, and returns the verdict.
  std::string verdict_of(const std::string& command, std::vector<std::string> more = {}) {
    more.insert(more.begin(), {command, take.write(folder / "take.c3d"), "-o", folder / "out.bvh",
                               "--report", folder / "r.json"});
    std::filesystem::remove(folder / "r.json");
    outcome = run_sinew(more);
    report = nlohmann::json::parse(contents(folder / "r.json"));
    kinds.clear();
    for (const auto& finding : report["findings"]) {
      kinds.push_back(finding["kind"]);
      EXPECT_NE(finding["remedy"], "");
    }
    return report["verdict"];
  }

  // The mean distance of a joint in the output from where it truly was.
  double miss_of(const Motion& truth, const std::string& joint) const {
    const Motion motion = read_bvh(folder / "out.bvh");
    Spread miss;
    for (std::size_t f = 0; f < motion.frames.size(); f += 10) {
      const auto place = [&](const Motion& of) {
        return world_from_joint(of.skeleton, of.frames[f].pose, of.skeleton.index_of(joint))
            .translation;
      };
      miss.add((place(motion) / report.value("scale", 1.0) - place(truth)).norm());
    }
    return miss.mean();
  }

  Scratch folder;
  SyntheticTake take{kRoutineSeconds, 30};
  Outcome outcome;
  nlohmann::json report;
  std::vector<std::string> kinds;
};

using testing::Contains;

TEST_F(Verdicts, ASoundTakeIsGoodAndHasNothingToCheck) {
  EXPECT_EQ(verdict_of("solve"), "good");
  EXPECT_THAT(kinds, testing::IsEmpty());
}

TEST_F(Verdicts, LabelsThatAreCrossedOnTheLegsAreMended) {
  for (std::size_t m = 0; m < take.actor.markers.size(); ++m) {
    const BodyPart& part = template_of(take.actor.skeleton)
                               .parts[part_of(take.actor.skeleton, take.actor.markers[m].bone)];
    std::string& name = take.markers.names[m];
    if (part.is_leg) name[0] = name[0] == 'L' ? 'R' : 'L';
  }
  EXPECT_EQ(verdict_of("solve"), "good");
  EXPECT_THAT(kinds, Contains("sides_crossed"));
  EXPECT_LT(miss_of(take.motion, "LeftFoot"), 0.02);
}

TEST_F(Verdicts, AMirroredTakeIsNamedAndCanBeUndone) {
  transform(take.markers, Vec3(-1, 1, 1).asDiagonal());
  EXPECT_EQ(verdict_of("solve"), "doubtful");
  EXPECT_THAT(kinds, Contains("mirrored"));
  EXPECT_EQ(verdict_of("solve", {"--mirror"}), "good");
  EXPECT_LT(miss_of(take.motion, "RightHand"), 0.02);
}

TEST_F(Verdicts, InchesThatAreStatedAsCentimetresAreQuestioned) {
  transform(take.markers, Mat3::Identity() / 2.54);
  EXPECT_EQ(verdict_of("solve"), "doubtful");
  EXPECT_THAT(outcome.err, testing::HasSubstr("inches"));
}

TEST_F(Verdicts, ATiltedFloorIsLevelledForTheCharacter) {
  transform(take.markers, about(Vec3::UnitX(), radians(5)).toRotationMatrix());
  EXPECT_EQ(verdict_of("retarget", {"--character", "mannequin"}), "good");
  EXPECT_THAT(kinds, Contains("tilted_floor"));
  const Motion motion = read_bvh(folder / "out.bvh");
  std::vector<double> heights;
  for (std::size_t f = 0; f < motion.frames.size(); ++f) {
    if (take.motion.frames[f].feet[0].flat())
      heights.push_back(world_from_joint(motion.skeleton, motion.frames[f].pose,
                                         motion.skeleton.index_of("LeftFoot"))
                            .translation.y());
  }
  EXPECT_LT(quantile(heights, 0.95) - quantile(heights, 0.05), 0.015);
}

TEST_F(Verdicts, ABodyWithoutLegsLiesOnTheFloorAndOnItsSideIsQuestioned) {
  take = SyntheticTake(1, 30);
  std::vector<std::size_t> upper;
  for (std::size_t m = 0; m < take.actor.markers.size(); ++m) {
    const Skeleton& skeleton = take.actor.skeleton;
    if (!template_of(skeleton).parts[part_of(skeleton, take.actor.markers[m].bone)].is_leg)
      upper.push_back(m);
  }
  const MarkerTake standing = select_markers(take.markers, upper);
  const Quat facing = take.motion.frames[0].pose.rotations[0];
  // With the head towards +X, and clear of the origin in Z.
  const auto lay_down = [&](double roll) {
    take.markers = standing;
    transform(take.markers,
              (about(Vec3::UnitZ(), -kPi / 2) * about(Vec3::UnitY(), roll) * facing.conjugate())
                  .toRotationMatrix());
    Eigen::AlignedBox3d box;
    for (const Vec3& point : seen_points(take.markers.samples)) box.extend(point);
    for (Sample& sample : take.markers.samples) *sample += Vec3(-1, 0.02, 0.5) - box.min();
  };
  lay_down(kPi / 2);
  EXPECT_EQ(verdict_of("solve"), "good");
  EXPECT_THAT(outcome.err, testing::HasSubstr("+Y up"));
  // Its legs are held straight, and not bent into the floor as if it sat.
  const Motion prone = read_bvh(folder / "out.bvh");
  EXPECT_GT(
      world_from_joint(prone.skeleton, prone.frames[0].pose, prone.skeleton.index_of("LeftLeg"))
          .translation.y(),
      0);
  lay_down(0);
  EXPECT_EQ(verdict_of("solve"), "doubtful");
  EXPECT_THAT(kinds, Contains("unsure_up"));
  EXPECT_EQ(verdict_of("solve", {"--up", "Y"}), "good");
}

TEST_F(Verdicts, AnAnimalIsRefusedWithoutItsTemplate) {
  AnimalTake animal;
  animal.trot();
  take.markers = animal.markers;
  EXPECT_EQ(verdict_of("solve"), "refused");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_FALSE(std::filesystem::exists(folder / "out.bvh"));

  EXPECT_EQ(verdict_of("solve", {"--template", folder.write("dog.toml", animal_text())}), "good");
  for (const char* joint : {"Right_hind3", "Left_front3"})
    EXPECT_LT(miss_of(animal.motion, joint), 0.03) << joint;
}

TEST_F(Verdicts, AnAnimalsOwnRigSolvesItAndIsDriven) {
  AnimalTake animal;
  animal.trot();
  take.markers = animal.markers;
  write_bvh(folder / "rig.bvh", Motion{animal.actor.skeleton, 100, {animal.motion.frames[0]}});
  EXPECT_EQ(
      verdict_of("retarget", {"--template", folder / "rig.bvh", "--character", folder / "rig.bvh"}),
      "good")
      << outcome.err;
  for (const char* joint : {"Right_hind3", "Left_front3"})
    EXPECT_LT(miss_of(animal.motion, joint), 0.03) << joint;
}

TEST_F(Verdicts, ForcesAreRefusedWithoutLegs) {
  std::vector<std::size_t> upper;
  for (std::size_t m = 0; m < take.actor.markers.size(); ++m) {
    if (take.actor.markers[m].bone < take.actor.skeleton.index_of("LeftUpLeg")) upper.push_back(m);
  }
  take.markers = select_markers(take.markers, upper);
  outcome = run_sinew({"dynamics", take.write(folder / "take.c3d"), "-o", folder / "forces.csv"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::HasSubstr("the left leg has no markers"));
}

TEST_F(Verdicts, AMarkerSetOfOnesOwnIsFollowed) {
  std::string text = "name = 'Ours'\n[single]\n";
  for (std::size_t m = 0; m < take.actor.markers.size(); ++m) {
    const WornMarker& marker = take.actor.markers[m];
    take.markers.names[m] = fmt::format("Q{}", m);
    text += fmt::format("Q{} = {{ bone = '{}', offset = [{}, {}, {}] }}\n", m,
                        take.actor.skeleton[marker.bone].name, marker.offset.x(), marker.offset.y(),
                        marker.offset.z());
  }
  EXPECT_EQ(verdict_of("solve", {"--marker-set", folder.write("ours.toml", text)}), "good");
  EXPECT_EQ(report["actors"][0]["marker_set"], "Ours");
}

}  // namespace

}  // namespace sinew::test
