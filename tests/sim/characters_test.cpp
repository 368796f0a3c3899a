#include "sim/characters.hpp"

#include <gtest/gtest.h>

#include "formats/template_file.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {
namespace {

TEST(Characters, EachHasAClosedSkinThatStandsOnTheFloor) {
  for (const std::string_view name : kBuiltInCharacters) {
    const Character character = built_in_character(name).value();
    Eigen::AlignedBox3d box;
    for (const Skin::Vertex& vertex : character.skin.vertices) {
      box.extend(vertex.position);
      ASSERT_NEAR(vertex.weights[0] + vertex.weights[1], 1, 1e-6) << name;
    }
    EXPECT_NEAR(box.min().y(), 0, 0.0005) << name;
    EXPECT_NEAR(box.min().x(), -box.max().x(), 1e-9) << name;
    // A surface that is closed and faces outward holds the same, positive volume from any origin.
    const auto volume_from = [&](const Vec3& origin) {
      double sum = 0;
      for (const auto& corners : character.skin.triangles) {
        const auto at = [&](int i) {
          return Vec3(character.skin.vertices[corners[i]].position - origin);
        };
        sum += at(0).dot(at(1).cross(at(2))) / 6;
      }
      return sum;
    };
    EXPECT_GT(volume_from(Vec3::Zero()), 0.05) << name;
    EXPECT_NEAR(volume_from(Vec3(3, 5, 7)), volume_from(Vec3::Zero()), 1e-9) << name;
  }
  EXPECT_EQ(built_in_character("BRUTE")->bones.size(), human_skeleton().size() + 30);
  EXPECT_FALSE(built_in_character("nobody"));
}

TEST(Characters, TheMannequinHasTheFiguresJointsInOtherProportions) {
  const Skeleton mannequin = built_in_character().skeleton;
  ASSERT_EQ(mannequin.size(), with_fingers(human_skeleton()).size());
  const auto span_over_legs = [](const Skeleton& figure) {
    return -figure.rest_position(figure.index_of("RightHand")).x() /
           figure.rest_position(figure.index_of("LeftUpLeg")).y();
  };
  EXPECT_GT(span_over_legs(mannequin), 1.15 * span_over_legs(human_skeleton()));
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
