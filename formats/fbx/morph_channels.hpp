#pragma once

#include "core/retarget/clip.hpp"
#include "formats/fbx/scene.hpp"

namespace sinew::formats {

// The property of a BlendShapeChannel that is its weight, in per cent.
inline constexpr const char* kDeformPercent = "DeformPercent";

// A BlendShapeChannel.
struct FbxMorphChannel {
  FbxId id = kFbxRoot;
  std::string name;
  // Of the shape that it shows at full weight.
  std::string shape;
  double still_percent = 0;

  // Without the deformer's name that Maya puts before a shape's.
  const std::string& morph_name() const { return name.ends_with("." + shape) ? shape : name; }
  // Null if there is none.
  const std::vector<float>* curve_in(const MorphCurves& morphs) const;
};

// In the file's order.
std::vector<FbxMorphChannel> morph_channels(const FbxScene& scene);

}  // namespace sinew::formats
