#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/label/label_take.hpp"
#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "formats/file.hpp"
#include "formats/template_file.hpp"
#include "pipeline/offline/solve_take.hpp"
#include "sim/performer.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {
namespace {

std::string animal_joint(const std::string& name, const std::string& parent,
                         const std::string& more) {
  return fmt::format("[[joint]]\nname = '{}'\nparent = '{}'\n{}\n", name, parent, more);
}

// Four legs, the front ones first, and a tail; no arms and no head.
std::string animal_text() {
  const std::string ball =
      "stiffness = 1e-5\ntwist = { axis = [0, 1, 0], range = [-40, 40] }\n"
      "swing = { axis = [1, 0, 0], range = [-80, 80], across = [-40, 40] }\n";
  std::string text =
      "version = 1\nname = 'dog'\n[[joint]]\nname = 'Rump'\nrole = 'pelvis'\noffset = [0, 0.6, "
      "0]\n" +
      animal_joint("Withers", "Rump",
                   ball + "role = 'chest'\noffset = [0, 0, 0.5]\ngives_size = true");
  for (const auto& [end, parent] : {std::pair{"front", "Withers"}, {"hind", "Rump"}}) {
    const std::string leg = std::string("Left_") + end;
    text += animal_joint(
        leg + "1", parent,
        ball + fmt::format("role = 'thigh'\npart = '{} leg'\noffset = [0.1, -0.04, 0]", end));
    text += animal_joint(
        leg + "2", leg + "1",
        "role = 'shank'\noffset = [0, -0.25, 0]\ntwist = { axis = [1, 0, 0], range = [-5, 150] }");
    text += animal_joint(leg + "3", leg + "2",
                         ball + "role = 'foot'\noffset = [0, -0.25, 0]\nheel = 0.4");
    text += animal_joint(leg + "4", leg + "3",
                         "role = 'toes'\noffset = [0, -0.05, 0.06]\ntip = [0, 0, 0.03]");
  }
  return text + animal_joint("Tail", "Rump",
                             ball + "part = 'tail'\noffset = [0, 0.05, -0.1]\ntip = [0, 0, -0.3]");
}

// It stands, and from one second on swings its right hind leg.
struct AnimalTake {
  AnimalTake() {
    Random random(2);
    for (JointIndex j = 0; j < actor.skeleton.size(); ++j) {
      for (int m = 0; m < 3 && actor.skeleton[j].kind != JointKind::kFixed; ++m)
        actor.markers.push_back({fmt::format("{}_{}", j, m), j,
                                 0.3 * m * actor.skeleton.bone(j) + 0.05 * random.direction()});
    }
    const Leg leg = legs_of(actor.skeleton).back();
    for (int f = 0; f < 200; ++f) {
      Pose& pose = motion.frames.emplace_back(PoseFrame{.pose = rest_pose(actor.skeleton)}).pose;
      const double swing = std::max(0, f - 100) / 100.0;
      pose.rotations[leg.hip] = about(Vec3::UnitX(), -0.2 * swing);
      pose.rotations[leg.knee] = about(Vec3::UnitX(), 1.8 * swing);
    }
    markers = record_markers(actor, motion, 0.0002, 1);
  }

  Actor actor{"Rex", parse_template(animal_text(), "dog.toml")};
  Motion motion{actor.skeleton, 100};
  MarkerTake markers;
};

TEST(Templates, TheRightSideMirrorsTheLeft) {
  const Skeleton& person = human_skeleton();
  EXPECT_EQ(person.size(), 21);
  const JointIndex hand = person.index_of("RightHand");
  EXPECT_EQ(template_of(person).parts[part_of(person, hand)].name, "right arm");
  EXPECT_EQ(template_of(person).segments[hand].twin, person.index_of("LeftHand"));
  EXPECT_NEAR(person.rest_position(hand).x(), -0.725, 1e-12);
  EXPECT_NEAR(body_scale(scaled_template(person, 0.7)), 0.7, 1e-12);
}

TEST(Templates, AnAnimalIsSolvedWithAContactForEachOfItsFourFeet) {
  const AnimalTake take;
  std::vector<std::string> names;
  for (const Leg& leg : legs_of(take.actor.skeleton)) names.push_back(leg.name);
  EXPECT_THAT(names, testing::ElementsAre("left front", "right front", "left hind", "right hind"));
  for (const bool live : {false, true}) {
    const Motion solved = solve_take(take.actor, take.markers, {.live = live}).motion;
    for (std::size_t foot = 0; foot < 4; ++foot) {
      EXPECT_TRUE(solved.frames[50].feet[foot].flat());
      EXPECT_EQ(solved.frames[170].feet[foot].any(), foot < 3);
      const JointIndex ankle = legs_of(solved.skeleton)[foot].ankle;
      const auto place = [&](const Motion& motion, std::size_t f) {
        return world_from_joint(motion.skeleton, motion.frames[f].pose, ankle).translation;
      };
      EXPECT_LT((place(solved, 170) - place(take.motion, 170)).norm(), live ? 0.006 : 0.002);
      EXPECT_LT((place(solved, 70) - place(solved, 30)).norm(), 1e-4);
    }
  }
}

TEST(Templates, AnAnimalsPointsAreLabelled) {
  const AnimalTake take;
  MarkerTake cloud = take.markers;
  for (std::size_t f = 0; f < cloud.frame_count; ++f) {
    const auto row = cloud.samples.begin() + f * cloud.names.size();
    std::rotate(row, row + f % cloud.names.size(), row + cloud.names.size());
  }
  const MarkerTake named = label_take(cloud, std::array{take.actor}, {}).take;
  for (std::size_t m = 0; m < take.actor.markers.size(); ++m)
    EXPECT_EQ(named.at(150, m), take.markers.at(150, m)) << m;
}

TEST(Templates, AFaultIsNamedWithItsLine) {
  for (const auto& [from, to, cause] :
       {std::tuple{"'chest'", "'torso'", "line 13: a role is one of"},
        {"parent = 'Rump'", "parent = 'Tail'", "line 9: no joint above"},
        {"[-40, 40]", "[40, -40]", "line 11: a range"},
        {"role = 'toes'", "", "a leg then with toes"},
        {"gives_size = true", "", "gives_size"}}) {
    std::string text = animal_text();
    text.replace(text.find(from), std::strlen(from), to);
    EXPECT_THAT([&] { parse_template(text, "dog.toml"); },
                testing::ThrowsMessage<FileError>(testing::HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace sinew::test
