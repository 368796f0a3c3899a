#pragma once

#include <algorithm>

#include "core/retarget/clip.hpp"
#include "core/retarget/key_reduction.hpp"
#include "formats/fbx/morph_channels.hpp"
#include "formats/fbx/scene.hpp"
#include "formats/fbx/transform.hpp"

namespace sinew::formats {

// A model's translation and angles through a take, joined by straight lines.
struct FbxCurves {
  FbxId model = kFbxRoot;
  // Among the take's curves, where it comes earlier; kNoNode for none.
  std::size_t parent = kNoNode;
  FbxTransform transform;
  // On every frame, or just one if it holds still.
  std::vector<FbxPlace> places;
  // The frames that get keys, in order.
  std::vector<std::size_t> frames;

  bool holds(const Vec3 FbxPlace::* part) const {
    const Vec3& start = places.front().*part;
    return std::ranges::all_of(places, [&](const FbxPlace& place) {
      return (place.*part - start).norm() <= 1e-9 * (1 + start.norm());
    });
  }
  const FbxPlace& at(std::size_t frame) const { return places[std::min(frame, places.size() - 1)]; }
};

// Keeps few enough frames that no joint, nor any point 3 cm from one, strays by more than the
// tolerance: whether an importer joins the angles by lines, or the rotations by arcs or by chords.
// The first curves are those of the tolerance's joints.
KeyStray thin_keys(std::vector<FbxCurves>& curves, const Clip& clip, const KeyTolerance& tolerance,
                   double metres_per_unit);

struct FbxTakeCurves {
  struct Morph {
    FbxMorphChannel channel;
    // For each frame, where 1 is 100%.
    std::vector<float> weights;
  };

  std::vector<FbxCurves> models;
  std::vector<Morph> morphs;
  // A clip's plain curves, by the model whose user properties they become.
  std::map<FbxId, MorphCurves> properties;
};

// The curves as the scene's first and current take, which is the one that importers show.
void add_fbx_take(FbxScene& scene, const std::string& name, const Clip& clip,
                  const FbxTakeCurves& curves);

}  // namespace sinew::formats
