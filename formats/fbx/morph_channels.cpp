#include "formats/fbx/morph_channels.hpp"

#include "platform/text.hpp"

namespace sinew::formats {

// Assimp names a morph target after its channel, its shape or both, by its version and the mesh.
const std::vector<float>* FbxMorphChannel::curve_in(const MorphCurves& morphs) const {
  for (const std::string& target : {name, name + "." + shape, shape}) {
    if (const auto curve = morphs.find(target); curve != morphs.end()) return &curve->second;
  }
  return nullptr;
}

std::vector<FbxMorphChannel> morph_channels(const FbxScene& scene) {
  const auto shapes = scene.children("Geometry");
  std::vector<FbxMorphChannel> channels;
  for (const FbxId id : scene.all("Deformer")) {
    const FbxRecord& record = scene[id];
    if (record.value(2).bytes() != "BlendShapeChannel" || !shapes.contains(id)) continue;
    const FbxRecord* percent = record.find(kDeformPercent);
    channels.push_back({id, platform::as_utf8(scene.name_of(id)),
                        platform::as_utf8(scene.name_of(shapes.at(id).back())),
                        record.number_property(
                            kDeformPercent, percent != nullptr ? percent->value(0).number() : 0)});
  }
  return channels;
}

}  // namespace sinew::formats
