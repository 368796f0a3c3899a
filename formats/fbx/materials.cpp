#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "formats/fbx/rig.hpp"

namespace sinew::formats {
namespace {

// Importers unpack an embedded image under this name, so it holds nothing that leads elsewhere.
std::string image_file_name(const Model::Texture& texture, std::size_t index) {
  std::string stem = texture.name.substr(0, 48);
  std::ranges::replace_if(
      stem, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  const char* extension = texture.mime_type == "image/jpeg" ? "jpg" : "png";
  return fmt::format("{}_{}.{}", stem.empty() ? "texture" : stem, index,
                     texture.mime_type == "image/webp" ? "webp" : extension);
}

FbxId add_texture(FbxScene& scene, const Model::Texture& texture, std::size_t index) {
  const std::string file = image_file_name(texture, index);
  const FbxId video = scene.add("Video", file, "Video", "Clip");
  scene[video].add("Type", {"Clip"});
  scene[video].set_property({"Path", "KString", "XRefUrl", ""}, {file});
  scene[video].add("UseMipMap", {0});
  scene[video].add("Filename", {file});
  scene[video].add("RelativeFilename", {file});
  scene[video].add("Content", {FbxValue('R', texture.bytes)});

  const FbxId id = scene.add("Texture", file, "Texture");
  scene[id].add("Type", {"TextureVideoClip"});
  scene[id].add("Version", {202});
  scene[id].add("TextureName", {scene[id].value(1)});
  scene[id].set_property({"UseMaterial", "bool", "", ""}, {1});
  scene[id].add("Media", {scene[video].value(1)});
  scene[id].add("FileName", {file});
  scene[id].add("RelativeFilename", {file});
  scene.connect(video, id);
  return id;
}

// FBX has only Phong's model. Roughness and metal go where Blender reads them back from.
FbxId add_phong(FbxScene& scene, const Model::Material& material) {
  const FbxId id =
      scene.add("Material", material.name.empty() ? "Material" : material.name, "Material");
  FbxRecord& record = scene[id];
  record.add("Version", {102});
  record.add("ShadingModel", {"phong"});
  record.add("MultiLayer", {0});
  const auto set_colour = [&](const char* key, const Vec3& colour) {
    record.set_vector_property({key, "Color", "", "A"}, colour);
  };
  const auto set_number = [&](const char* key, double number) {
    record.set_property({key, "Number", "", "A"}, {number});
  };
  set_colour("DiffuseColor", material.colour.head<3>());
  set_number("DiffuseFactor", 1);
  set_colour("EmissiveColor", material.emission);
  set_number("EmissiveFactor", 1);
  set_colour("SpecularColor", Vec3::Constant(0.2));
  set_number("SpecularFactor", 0.25);
  set_number("Shininess", square(10 * (1 - material.roughness)));
  set_number("ShininessExponent", square(10 * (1 - material.roughness)));
  set_number("ReflectionFactor", material.metallic);
  set_colour("TransparentColor", Vec3::Ones());
  set_number("TransparencyFactor", 1 - material.colour.w());
  set_number("Opacity", material.colour.w());
  return id;
}

}  // namespace

std::vector<FbxId> add_fbx_materials(FbxScene& scene, const Model& model) {
  std::vector<FbxId> textures(model.textures.size(), kFbxRoot);
  std::vector<FbxId> materials;
  for (const Model::Material& material : model.materials) {
    materials.push_back(add_phong(scene, material));
    const auto apply = [&](std::optional<std::size_t> index, const char* property) {
      if (!index || model.textures[*index].bytes.empty()) return;
      FbxId& texture = textures[*index];
      if (texture == kFbxRoot) texture = add_texture(scene, model.textures[*index], *index);
      scene.connect(texture, materials.back(), property);
    };
    apply(material.colour_texture, "DiffuseColor");
    apply(material.normal_texture, "NormalMap");
    apply(material.emission_texture, "EmissiveColor");
  }
  materials.push_back(add_phong(scene, {}));
  return materials;
}

}  // namespace sinew::formats
