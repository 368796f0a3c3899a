#include <gmock/gmock.h>

#include "core/label/label_take.hpp"
#include "formats/file.hpp"
#include "formats/template_file.hpp"
#include "pipeline/offline/solve_take.hpp"
#include "tests/support/animal.hpp"

namespace sinew::test {
namespace {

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
