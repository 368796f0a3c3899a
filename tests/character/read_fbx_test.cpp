#include <fmt/core.h>

#include "core/math/rotation.hpp"
#include "formats/template_file.hpp"
#include "tests/character/checks.hpp"

namespace sinew::test {
namespace {

using testing::HasSubstr;

Affine euler_xyz(const Vec3& angles) {
  return Affine(about(Vec3::UnitZ(), radians(angles.z())) *
                about(Vec3::UnitY(), radians(angles.y())) *
                about(Vec3::UnitX(), radians(angles.x())));
}

Affine moved_by(const Vec3& by) { return Affine(Eigen::Translation3d(by)); }

struct TestFbxNode {
  Vec3 translation = Vec3::Zero(), rotation = Vec3::Zero(), pre = Vec3::Zero(), post = Vec3::Zero(),
       pivot = Vec3::Zero(), offset = Vec3::Zero();

  // By Autodesk's formula. The clip turns every node by 20 degrees about X in a second.
  Affine local(double time_s) const {
    return moved_by(translation + offset + pivot) * euler_xyz(pre) *
           euler_xyz(rotation + 20 * time_s * Vec3::UnitX()) * euler_xyz(post).inverse() *
           moved_by(-pivot);
  }
};

// human_skeleton() as text FBX with Z up, in centimetres. Its joints have pivots, pre-rotations and
// post-rotations in turn. A sole is bound to the left foot, on a mesh below two moved nodes.
class TestFbx {
 public:
  TestFbx() {
    for (JointIndex j = 0; j < figure_.size(); ++j) add_joint(j);
    add_sole();
  }

  Affine file_from_joint(JointIndex j, double time_s) const {
    if (j == kNoJoint) return Affine::Identity();
    return file_from_joint(figure_[j].parent, time_s) * nodes_[j].local(time_s);
  }

  static Affine file_from_figure() {
    return Affine(about(Vec3::UnitX(), kPi / 2)) * Eigen::Scaling(100.0);
  }

  std::string text() const {
    return R"(; FBX 7.4.0 project file
FBXHeaderExtension: {
FBXVersion: 7400
}
GlobalSettings: {
Properties70: {
P: "UpAxis", "int", "Integer", "",2
P: "FrontAxis", "int", "Integer", "",1
P: "FrontAxisSign", "int", "Integer", "",-1
P: "TimeMode", "enum", "", "",6
}
}
Objects: {
AnimationStack: 1, "AnimStack::Bend", "" {
}
AnimationLayer: 2, "AnimLayer::Base", "" {
}
)" + objects_ +
           "}\nConnections: {\nC: \"OO\",2,1\n" + links_ + "}\n";
  }

  void link(std::size_t child, std::size_t parent, const std::string& property = "") {
    links_ += property.empty() ? fmt::format("C: \"OO\",{},{}\n", child, parent)
                               : fmt::format("C: \"OP\",{},{}, \"{}\"\n", child, parent, property);
  }

 private:
  static std::string property(const char* name, const Vec3& v) {
    return fmt::format("P: \"{}\", \"Vector3D\", \"Vector\", \"\",{},{},{}\n", name, v.x(), v.y(),
                       v.z());
  }

  static std::string array(const char* name, const double* values, std::size_t count) {
    std::string text = fmt::format("{}: *{} {{\na: ", name, count);
    for (std::size_t i = 0; i < count; ++i)
      text += fmt::format("{}{}", i == 0 ? "" : ",", values[i]);
    return text + "\n}\n";
  }

  void add(const char* kind, std::size_t id, const std::string& name, const char* type,
           const std::string& body) {
    objects_ +=
        fmt::format("{0}: {1}, \"{0}::{2}\", \"{3}\" {{\n{4}}}\n", kind, id, name, type, body);
  }

  void add_model(std::size_t id, std::size_t parent, const std::string& name, const char* type,
                 const std::string& properties) {
    add("Model", id, name, type, "Properties70: {\n" + properties + "}\n");
    link(id, parent);
  }

  void add_joint(JointIndex j) {
    TestFbxNode& node = nodes_.emplace_back();
    node.rotation = {10, -25, 40};
    if (j % 4 >= 1) node.pre = {30, 50, -70};
    if (j % 4 >= 2) node.post = {-15, 35, 20};
    if (j % 4 == 3) node.pivot = node.offset = {1, 2, -3};
    const JointIndex parent = figure_[j].parent;
    node.translation =
        file_from_joint(parent, 0).inverse() * (file_from_figure() * figure_.rest_position(j)) -
        node.local(0).translation();
    add_model(100 + j, j == 0 ? 0 : 100 + parent, figure_[j].name, "LimbNode",
              property("Lcl Translation", node.translation) +
                  property("Lcl Rotation", node.rotation) + property("PreRotation", node.pre) +
                  property("PostRotation", node.post) + property("RotationPivot", node.pivot) +
                  property("RotationOffset", node.offset));
    add("AnimationCurveNode", 200 + j, "R", "", "");
    link(200 + j, 2);
    link(200 + j, 100 + j, "Lcl Rotation");
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::array values{node.rotation[axis], node.rotation[axis] + (axis == 0 ? 20 : 0)};
      add("AnimationCurve", 300 + 3 * j + axis, "", "",
          "KeyTime: *2 {\na: 0,46186158000\n}\n" + array("KeyValueFloat", values.data(), 2));
      link(300 + 3 * j + axis, 200 + j, std::string("d|") + "XYZ"[axis]);
    }
  }

  void add_sole() {
    const Vec3 step(5, 6, 7);
    add_model(10, 0, "Scene", "Null", property("Lcl Translation", step));
    add_model(11, 10, "Meshes", "Null", property("Lcl Translation", step));
    add_model(12, 11, "Sole", "Mesh", property("GeometricTranslation", step));
    const std::array<double, 9> corners{-5, -18, -21, -5, -28, -21, 0, -18, -21};
    add("Geometry", 13, "Sole", "Mesh",
        array("Vertices", corners.data(), 9) + R"(PolygonVertexIndex: *3 {
a: 0,1,-3
}
LayerElementMaterial: 0 {
MappingInformationType: "AllSame"
ReferenceInformationType: "IndexToDirect"
Materials: *1 {
a: 0
}
}
Layer: 0 {
LayerElement: {
Type: "LayerElementMaterial"
TypedIndex: 0
}
}
)");
    const JointIndex foot = figure_.index_of("LeftFoot");
    const Affine bound = file_from_joint(foot, 0);
    add("Deformer", 14, "Skin", "Skin", "");
    add("Deformer", 15, "Foot", "Cluster",
        "Indexes: *3 {\na: 0,1,2\n}\nWeights: *3 {\na: 1,1,1\n}\n" +
            array("Transform", (bound.inverse() * moved_by(2 * step)).data(), 16) +
            array("TransformLink", bound.data(), 16));
    add("Material", 16, "Rubber", "", "");
    add("Texture", 17, "Tread", "", "RelativeFilename: \"C:\\Users\\Art\\tread.tga\"\n");
    link(13, 12);
    link(14, 13);
    link(15, 14);
    link(100 + foot, 15);
    link(16, 12);
    link(17, 16, "DiffuseColor");
  }

  Skeleton figure_ = human_skeleton();
  std::vector<TestFbxNode> nodes_;
  std::string objects_;
  std::string links_;
};

TEST(ReadFbx, AppliesPivotsAndPreRotationsAtRestAndInMotion) {
  const Scratch scratch;
  const TestFbx fbx;
  const auto& [file, clip, motion] = read_animated_character(scratch.write("rig.fbx", fbx.text()));
  EXPECT_LT(distance_from_figure(file.character.skeleton), 1e-5);
  EXPECT_EQ(file.character.skeleton.size(), human_skeleton().size());
  ASSERT_EQ(file.character.skin.vertices.size(), 3U);
  EXPECT_LT((file.character.skin.vertices[0].position - Vec3(0.1, 0, 0)).norm(), 1e-5);

  EXPECT_EQ(clip, "Bend");
  ASSERT_EQ(motion.frames.size(), 31U);
  const auto places = forward_kinematics(motion.skeleton, motion.frames[15].pose);
  for (JointIndex j = 0; j < human_skeleton().size(); ++j) {
    const Vec3 truth =
        TestFbx::file_from_figure().inverse() * fbx.file_from_joint(j, 0.5).translation();
    const std::string name = human_skeleton()[j].name;
    EXPECT_LT((places[motion.skeleton.index_of(name)].position - truth).norm(), 1e-4) << name;
  }
}

TEST(ReadFbx, FindsATextureBesideTheFileOrSaysThatItIsMissing) {
  const Scratch scratch;
  const auto path = scratch.write("rig.fbx", TestFbx().text());
  EXPECT_THAT(read_character(path).guesses, testing::Contains(HasSubstr("tread.tga")));
  using namespace std::string_literals;
  scratch.write("Tread.TGA", "\0\0\2\0\0\0\0\0\0\0\0\0\1\0\1\0\x18\0\0\0\xFF"s);
  const CharacterFile file = read_character(path);
  ASSERT_EQ(file.model.textures.size(), 1U);
  EXPECT_TRUE(file.model.textures[0].bytes.starts_with("\x89PNG"));
}

TEST(ReadFbx, RefusesBrokenFiles) {
  const Scratch scratch;
  TestFbx fbx;
  const std::string text = fbx.text();
  EXPECT_THAT(character_refusal(scratch.write("cut.fbx", text.substr(0, text.size() / 2))),
              HasSubstr("FBX"));
  EXPECT_THAT(character_refusal(scratch.write("page.fbx", "<html>")), HasSubstr("FBX"));
  fbx.link(100, 102);
  EXPECT_THAT(character_refusal(scratch.write("cycle.fbx", fbx.text())),
              HasSubstr("its own ancestor"));
}

}  // namespace
}  // namespace sinew::test
