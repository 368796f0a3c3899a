#include <algorithm>

#include "formats/character/assimp/scene.hpp"
#include "formats/character/images.hpp"
#include "formats/character/side_file.hpp"
#include "formats/file.hpp"
#include "formats/text/words.hpp"
#include "platform/text.hpp"

namespace sinew::formats {
namespace {

std::string last_step(const std::string& name) { return name.substr(name.find_last_of("/\\") + 1); }

std::string fbx_image_bytes(const AssimpScene& fbx, const std::string& name) {
  const aiTexture* embedded = fbx.scene->GetEmbeddedTexture(name.c_str());
  if (embedded != nullptr && embedded->mHeight == 0 && embedded->mWidth > 0) {
    return {reinterpret_cast<const char*>(embedded->pcData), embedded->mWidth};
  }
  return read_fbx_side_image(fbx.path, name);
}

// As PNG or JPEG, which every program reads.
std::optional<Model::Texture> fbx_texture(const AssimpScene& fbx, const std::string& name) {
  Model::Texture texture{platform::as_utf8(std::filesystem::path(last_step(name)).stem().string())};
  texture.bytes = fbx_image_bytes(fbx, name);
  texture.mime_type = image_mime_type(texture.bytes);
  if (texture.mime_type == "image/png" || texture.mime_type == "image/jpeg") return texture;
  const auto image = TextureImage::decode(texture.bytes);
  if (!image) return std::nullopt;
  return Model::Texture{texture.name, "image/png", image->png()};
}

double in_unit_range(float value) { return value > 0 ? std::min(value, 1.0F) : 0; }

Vec3 to_colour(const aiColor3D& colour) {
  return {in_unit_range(colour.r), in_unit_range(colour.g), in_unit_range(colour.b)};
}

}  // namespace

void read_fbx_materials(const AssimpScene& fbx, Model& model, std::vector<std::string>& notes) {
  std::map<std::string, std::optional<std::size_t>> textures;
  const auto texture_of = [&](const aiMaterial& material, aiTextureType type) {
    aiString name;
    if (material.GetTexture(type, 0, &name) != aiReturn_SUCCESS)
      return std::optional<std::size_t>();
    const auto [known, is_new] = textures.try_emplace(name.C_Str());
    if (!is_new) return known->second;
    if (auto texture = fbx_texture(fbx, known->first)) {
      known->second = model.textures.size();
      model.textures.push_back(std::move(*texture));
    } else {
      notes.push_back("the texture " + excerpt(last_step(known->first)) +
                      " is not an image in or beside the file, and is left out");
    }
    return known->second;
  };
  for (const aiMaterial* source : std::span(fbx.scene->mMaterials, fbx.scene->mNumMaterials)) {
    Model::Material material{platform::as_utf8(source->GetName().C_Str())};
    aiColor3D colour(0.8F);
    aiColor3D emission(0);
    float opacity = 1;
    source->Get(AI_MATKEY_COLOR_DIFFUSE, colour);
    source->Get(AI_MATKEY_COLOR_EMISSIVE, emission);
    source->Get(AI_MATKEY_OPACITY, opacity);
    material.colour_texture = texture_of(*source, aiTextureType_DIFFUSE);
    if (!material.colour_texture)
      material.colour_texture = texture_of(*source, aiTextureType_BASE_COLOR);
    material.normal_texture = texture_of(*source, aiTextureType_NORMALS);
    material.emission_texture = texture_of(*source, aiTextureType_EMISSIVE);
    // In FBX a texture replaces its colour, and in glTF it multiplies it.
    if (!material.colour_texture) material.colour.head<3>() = to_colour(colour);
    material.emission = material.emission_texture ? Vec3::Ones() : to_colour(emission);
    // Exporters disagree on whether 0 is clear or solid.
    if (opacity > 0) material.colour.w() = in_unit_range(opacity);
    model.materials.push_back(std::move(material));
  }
}

}  // namespace sinew::formats
