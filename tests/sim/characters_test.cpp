#include "sim/characters.hpp"

#include <gtest/gtest.h>

#include "core/body/figure.hpp"

namespace sinew::test {
namespace {

TEST(Characters, TheMannequinStandsOnTheFloor) {
  const Character mannequin = built_in_character();
  double lowest = 1;
  for (const Character::Part& part : mannequin.parts) {
    const double joint = mannequin.skeleton.rest_position(part.bone).y();
    lowest = std::min({lowest, joint + part.from.y() - part.from_radius * part.scale.y(),
                       joint + part.to.y() - part.to_radius * part.scale.y()});
  }
  EXPECT_NEAR(lowest, 0, 0.0005);
}

TEST(Characters, TheMannequinHasTheFiguresJointsInOtherProportions) {
  const Skeleton mannequin = built_in_character().skeleton;
  ASSERT_EQ(mannequin.size(), human_figure().size());
  const auto span_over_legs = [](const Skeleton& figure) {
    return -figure.rest_position(figure.index_of("RightHand")).x() /
           figure.rest_position(figure.index_of("LeftUpLeg")).y();
  };
  EXPECT_GT(span_over_legs(mannequin), 1.15 * span_over_legs(human_figure()));
}

TEST(Characters, AStickFigureTellsLeftFromRight) {
  const auto colour_of = [](const std::string& name) {
    return stick_figure({{{.name = name, .tip = Vec3(0, 0.3, 0)}}}).parts.back().colour;
  };
  for (const char* name : {"l_wrist", "hand.L", "lShin", "rig:LeftArm"}) {
    EXPECT_EQ(colour_of(name), colour_of("Left")) << name;
  }
  for (const char* name : {"Root", "lowerback", "Skull"}) {
    EXPECT_EQ(colour_of(name), colour_of("Hips")) << name;
  }
  EXPECT_NE(colour_of("RightArm"), colour_of("LeftArm"));
}

}  // namespace
}  // namespace sinew::test
