#include "formats/fbx/document.hpp"

#include <gmock/gmock.h>

#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "formats/fbx/transform.hpp"
#include "tests/fbx/maya_rig.hpp"

namespace sinew {
namespace {

using testing::HasSubstr;

std::string fbx_refusal(std::string_view bytes) {
  try {
    parse_fbx(bytes);
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "";
}

std::string types_of(const FbxRecord& record) {
  std::string types;
  for (const FbxValue& value : record.values) types += value.type();
  return types;
}

TEST(FbxDocument, GivesAsciiValuesTheTypesOfABinaryFile) {
  const FbxDocument document = parse_fbx(fbx_bytes(parse_fbx(test::maya_rig(false))));
  const FbxRecord& objects = *document.root.find("Objects");
  const FbxRecord& hips = *objects.find("Model");
  EXPECT_EQ(types_of(hips), "LSS");
  EXPECT_EQ(hips.value(0).integer(), 5'000'000'000);
  EXPECT_EQ(hips.value(1).bytes(), std::string("rig:Hips\0\1Model", 15));
  EXPECT_EQ(hips.property("RotationActive")[0].type(), 'I');
  EXPECT_EQ(hips.property("PreRotation")[0].type(), 'D');
  EXPECT_EQ(hips.property("note")[0].bytes(), "a \"b\"; c");
  EXPECT_EQ(types_of(*objects.find("Geometry")->find("Vertices")), "d");
  EXPECT_EQ(objects.find("Geometry")->find("PolygonVertexIndex")->value(0).bytes(),
            FbxValue(std::vector<std::int32_t>{0, 1, 2, -4}).bytes());
  EXPECT_EQ(objects.find("Video")->find("Content")->value(0).bytes(), "hello");
  EXPECT_EQ(types_of(document.root.find("Connections")->children[0]), "SLL");
}

TEST(FbxDocument, ReadsAsciiWithAnyLineEndsAndABom) {
  const std::string plain = test::maya_rig(true);
  for (const char* ending : {"\r\n", "\r"}) {
    std::string text = "\xEF\xBB\xBF";
    for (const char letter : plain) text += letter == '\n' ? ending : std::string(1, letter);
    EXPECT_TRUE(fbx_bytes(parse_fbx(text)) == fbx_bytes(parse_fbx(plain)));
  }
}

TEST(FbxDocument, RefusesAFileThatIsCutAnywhere) {
  const std::string text = test::maya_rig(false);
  for (std::size_t size = 0; size + 2 < text.size(); size += 37) {
    EXPECT_NE(fbx_refusal(text.substr(0, size)), "") << size;
  }
  for (const std::uint32_t version : {7400, 7500}) {
    FbxDocument document = parse_fbx(text);
    document.version = version;
    const std::string whole = fbx_bytes(document);
    EXPECT_TRUE(fbx_bytes(parse_fbx(whole)) == whole);
    // The footer holds nothing.
    for (std::size_t size = 23; size + 180 < whole.size(); size += 29) {
      EXPECT_THAT(fbx_refusal(whole.substr(0, size)), HasSubstr("cut short")) << size;
    }
  }
}

TEST(FbxDocument, RefusesWhatWouldExhaustAReader) {
  FbxDocument deep = parse_fbx(test::maya_rig(false));
  FbxRecord* record = &deep.root;
  for (int depth = 0; depth < 40; ++depth) record = &record->add("Deeper");
  EXPECT_THAT(fbx_refusal(fbx_bytes(deep)), HasSubstr("nest over 32 deep"));
  std::string text = test::maya_rig(false);
  for (int depth = 0; depth < 100'000; ++depth) text += "A: {";
  EXPECT_THAT(fbx_refusal(text), HasSubstr("nest over 32 deep"));

  for (const std::size_t stored : {8, 4096}) {
    FbxDocument liar = parse_fbx(test::maya_rig(false));
    liar.root.add("Vertices", {FbxValue('d', 1'000'000'000, std::string(stored, '\0'))});
    EXPECT_THAT(fbx_refusal(fbx_bytes(liar)), HasSubstr("length does not agree"));
  }
  EXPECT_THAT(fbx_refusal("solid cube"), HasSubstr("no FBX file"));
  EXPECT_THAT(fbx_refusal("FBXHeaderExtension: {\nFBXVersion: 6100\n}"), HasSubstr("FBX 6.1"));
}

TEST(FbxDocument, ReadsOrRefusesDamagedFiles) {
  Random random(1);
  int refused = 0;
  for (const std::string& whole :
       {test::maya_rig(true), fbx_bytes(parse_fbx(test::maya_rig(true)))}) {
    for (int trial = 0; trial < 300; ++trial) {
      std::string bytes = whole;
      for (int i = 0; i < 3; ++i)
        bytes[random.below(bytes.size())] = static_cast<char>(random.below(256));
      if (fbx_refusal(bytes).empty()) {
        EXPECT_EQ(fbx_refusal(fbx_bytes(parse_fbx(bytes))), "");
      } else {
        ++refused;
      }
    }
  }
  EXPECT_GT(refused, 100);
}

TEST(FbxAngles, TurnAboutFixedAxesInTheirOrder) {
  const Quat x = about(Vec3::UnitX(), radians(10));
  const Quat y = about(Vec3::UnitY(), radians(20));
  const Quat z = about(Vec3::UnitZ(), radians(30));
  const std::array<Quat, 6> wholes{z * y * x, y * z * x, x * z * y,
                                   z * x * y, y * x * z, x * y * z};
  for (int order = 0; order < 6; ++order) {
    EXPECT_TRUE(EulerOrder(order).rotation({10, 20, 30}).isApprox(wholes[order]));
    EXPECT_TRUE(EulerOrder(order).angles(wholes[order]).isApprox(Vec3(10, 20, 30)));
  }
}

TEST(FbxAngles, RunOnThroughFullTurnsAndGimbalLock) {
  for (int order = 0; order < 6; ++order) {
    for (int axis = 0; axis < 3; ++axis) {
      Vec3 truth(25, -40, 15);
      Vec3 found = truth;
      for (int step = 0; step < 250; ++step) {
        truth[axis] += 5;
        found = EulerOrder(order).angles(EulerOrder(order).rotation(truth), found);
        ASSERT_LT((found - truth).norm(), 1e-5) << order << " " << axis << " " << step;
      }
    }
  }
}

}  // namespace
}  // namespace sinew
