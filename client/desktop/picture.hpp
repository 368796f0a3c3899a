#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/desktop/orbit.hpp"
#include "client/desktop/skinning.hpp"
#include "proto/stream.hpp"

namespace sinew::view {

// What the user can switch.
struct Toggles {
  bool character = true;
  bool skeleton = true;
  bool markers = true;
  bool marker_names = false;
  bool points = true;
  bool props = true;
  bool contacts = true;
  bool cameras = true;
  bool side_by_side = true;
  bool follow = true;
};

// sRGB. The overlay's legend uses them too.
inline const Vec3 kCharacterColour(0.96, 0.47, 0.16);
inline const Vec3 kSkeletonColour(0.33, 0.62, 0.96);
inline const Vec3 kMarkerColour(1.0, 0.97, 0.85);
inline const Vec3 kPointColour(1.0, 0.33, 0.5);
inline const Vec3 kContactColour(0.25, 0.86, 0.58);
inline const Vec3 kPropColour(0.72, 0.52, 0.98);
inline const Vec3 kCameraColour(0.55, 0.6, 0.7);

// All but skins are made of these: the hull of two balls, put into the world by a linear map. It is
// laid out as the vertex shader reads it.
struct Shape {
  // In the space before the map, each with its radius last.
  std::array<float, 4> from, to;
  // Column after column.
  std::array<float, 9> world_from_shape;
  std::array<float, 3> origin;
  // sRGB, then how much it glows: at 1 light and shade leave it alone.
  std::array<float, 4> colour;
};

struct Label {
  std::string text;
  Vec3 position;
  // Centred over a figure, rather than small and beside a point.
  bool is_caption = false;
};

struct Picture {
  std::vector<Surface> skins;
  // Large enough to need a fine mesh.
  std::vector<Shape> bodies;
  // Small, and they cast a shadow too.
  std::vector<Shape> bones;
  std::vector<Shape> details;
  // On the floor, behind all else.
  std::vector<Shape> patches;
  std::vector<Label> labels;
  // What the camera should follow.
  Eigen::AlignedBox3d subjects;
};

// Of the character's hips, in the world. Without a map of its bones, of its root.
Rigid3 hips_of(const Character& character, const Pose& pose);

// Turns frames into pictures. A character's travel is scaled about the origin, so it is moved to
// start beside its actor, and that shift is kept: any other would make its feet slide.
class Painter {
 public:
  // The next frame has nothing to do with the last.
  void jump() { to_actor_.clear(); }

  Picture paint(const StreamScene& scene, const StreamFrame& frame, const Toggles& toggles,
                const Orbit& orbit);

 private:
  void add_character(Picture& picture, const StreamScene::Actor& known,
                     const StreamFrame::Actor& actor, const Toggles& toggles, const Orbit& orbit);

  // Both by the actor's id.
  std::map<std::uint32_t, Vec3> to_actor_;
  std::map<std::uint32_t, Skinner> skinners_;
};

}  // namespace sinew::view
