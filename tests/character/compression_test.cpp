#include <draco/compression/encode.h>
#include <meshoptimizer.h>

#include "tests/character/checks.hpp"

namespace sinew::test {
namespace {

void expect_same_skin(const Skin& a, const Skin& b) {
  ASSERT_EQ(a.triangles.size(), b.triangles.size());
  for (std::size_t v = 0; v < a.vertices.size(); ++v) {
    EXPECT_LT((a.vertices[v].position - b.vertices.at(v).position).norm(), 1e-6);
    EXPECT_EQ(a.vertices[v].joints, b.vertices.at(v).joints);
  }
}

TEST(PackedGltf, MeshoptIsUnpackedForGood) {
  const Scratch scratch;
  TestGltf rig = make_rig({});
  const Skin plain = read_character(rig.write(scratch, "plain")).character.skin;
  const std::string positions = bytes_in_view(rig, 0);
  const std::size_t count = positions.size() / 12;
  std::string packed(meshopt_encodeVertexBufferBound(count, 12), '\0');
  packed.resize(meshopt_encodeVertexBuffer(reinterpret_cast<unsigned char*>(packed.data()),
                                           packed.size(), positions.data(), count, 12));
  nlohmann::json extension = rig.json["bufferViews"][rig.add_bytes(packed, 5121, "SCALAR", 1)];
  extension.update({{"mode", "ATTRIBUTES"}, {"count", count}, {"byteStride", 12}});
  rig.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"] = extension;
  rig.json["bufferViews"][0]["buffer"] = 1;
  rig.json["buffers"][1]["byteLength"] = positions.size();
  rig.json["buffers"][1]["extensions"]["EXT_meshopt_compression"]["fallback"] = true;
  rig.json["extensionsRequired"][0] = rig.json["extensionsUsed"][0] = "EXT_meshopt_compression";

  const CharacterFile file = read_character(rig.write(scratch, "packed"));
  expect_same_skin(file.character.skin, plain);
  write_clip(scratch / "out.glb", file, exercise(file.character));
  const TestGltf out = split_glb_file(scratch / "out.glb");
  EXPECT_EQ(bytes_in_view(out, 0), positions);
  EXPECT_THAT(out.json.dump(), testing::Not(testing::HasSubstr("meshopt")));

  rig.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"]["byteLength"] = 40;
  EXPECT_THAT(character_refusal(rig.write(scratch, "cut")),
              testing::HasSubstr("cannot be unpacked"));
}

TEST(PackedGltf, DracoIsReadAndStaysPacked) {
  const Scratch scratch;
  TestGltf rig = make_rig({});
  const Skin plain = read_character(rig.write(scratch, "plain")).character.skin;
  draco::Mesh mesh;
  const std::uint32_t count = plain.vertices.size();
  mesh.set_num_points(count);
  for (std::uint32_t v = 0; v < count; v += 3) {
    mesh.AddFace({draco::PointIndex(v), draco::PointIndex(v + 1), draco::PointIndex(v + 2)});
  }
  nlohmann::json& primitive = rig.json["meshes"][0]["primitives"][0];
  nlohmann::json extension;
  for (const std::string name : {"POSITION", "JOINTS_0", "WEIGHTS_0"}) {
    nlohmann::json& accessor = rig.json["accessors"][primitive["attributes"][name].get<int>()];
    const std::string bytes = bytes_in_view(rig, accessor["bufferView"]);
    accessor.erase("bufferView");
    const bool real = name == "POSITION";
    draco::GeometryAttribute form;
    form.Init(real ? draco::GeometryAttribute::POSITION : draco::GeometryAttribute::GENERIC,
              nullptr, real ? 3 : 4, real ? draco::DT_FLOAT32 : draco::DT_UINT8,
              name == "WEIGHTS_0", real ? 12 : 4, 0);
    const int id = extension["attributes"][name] = mesh.AddAttribute(form, true, count);
    mesh.attribute(id)->buffer()->Write(0, bytes.data(), bytes.size());
  }
  draco::Encoder encoder;
  encoder.SetEncodingMethod(draco::MESH_SEQUENTIAL_ENCODING);
  draco::EncoderBuffer packed;
  ASSERT_TRUE(encoder.EncodeMeshToBuffer(mesh, &packed).ok());
  extension["bufferView"] = primitive["indices"] =
      rig.add_bytes({packed.data(), packed.size()}, 5121, "SCALAR", count);
  rig.json["accessors"].back().erase("bufferView");
  primitive["extensions"]["KHR_draco_mesh_compression"] = extension;

  const CharacterFile file = read_character(rig.write(scratch, "packed"));
  expect_same_skin(file.character.skin, plain);
  write_clip(scratch / "out.glb", file, exercise(file.character));
  EXPECT_EQ(split_glb_file(scratch / "out.glb").json["meshes"], rig.json["meshes"]);
}

}  // namespace
}  // namespace sinew::test
