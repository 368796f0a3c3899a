#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/desktop/look.hpp"
#include "client/desktop/media/plate.hpp"
#include "client/desktop/orbit.hpp"
#include "proto/stream.hpp"

namespace sinew::client {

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
  bool trails = false;
  // Through the scene's own camera, if it has one.
  bool shot = true;
  // A character has its actor's size and place, to lie on a video of them.
  bool on_actor = false;
  // The first this many actors have joints that can be picked.
  std::size_t posable_actors = 0;
};

// sRGB. The panels uses them too.
inline const Vec3 kCharacterColour(0.96, 0.47, 0.16);
inline const Vec3 kSkeletonColour(0.33, 0.62, 0.96);
inline const Vec3 kMarkerColour(1.0, 0.97, 0.85);
inline const Vec3 kPointColour(1.0, 0.33, 0.5);
inline const Vec3 kContactColour(0.25, 0.86, 0.58);
inline const Vec3 kPropColour(0.72, 0.52, 0.98);
inline const Vec3 kCameraColour(0.55, 0.6, 0.7);
inline const Vec3 kRepairedColour(0.3, 0.88, 0.95);
inline const Vec3 kDoubtedColour(1.0, 0.25, 0.2);

// The colours of markers that are not as they were measured, by name or by "actor:name".
using MarkerMarks = std::map<std::string, Vec3>;

// All but figures are made of these: the hull of two balls, put into the world by a linear map. It
// is laid out as the vertex shader reads it.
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
  // Centred over a body, rather than small and beside a point.
  bool is_caption = false;
};

using JointMatrix = Eigen::Matrix<float, 3, 4, Eigen::RowMajor | Eigen::DontAlign>;

inline JointMatrix joint_matrix(const Mat3& linear, const Vec3& translation) {
  JointMatrix matrix;
  matrix << linear.cast<float>(), translation.cast<float>();
  return matrix;
}

struct PosedCharacter {
  std::shared_ptr<const Look> look;
  // From the look's space to the world, for each of its joints.
  std::vector<JointMatrix> joints;
  Vec3 tint = Vec3::Ones();
  double greyness = 0;
  std::map<std::string, float> morphs;
};

// A disc that faces the eye, as the vertex shader reads it: its place and size, and sRGB and
// opacity.
struct Spark {
  std::array<float, 4> place, colour;
};

struct Lamp {
  Vec3 position;
  // Linear, in candela.
  Vec3 light;
};

// Something that can be clicked.
struct Pick {
  Vec3 position = Vec3::Zero();
  std::string actor;
  // Empty for a point that has none.
  std::string name;
};

struct Picture {
  Eye eye;
  // Of the floor that is drawn.
  Vec3 centre = Vec3::Zero();
  std::vector<PosedCharacter> figures;
  std::vector<Spark> sparks;
  std::vector<Lamp> lights;
  // `limbs` are the joints that have handles to drag.
  std::vector<Pick> markers, joints, limbs;
  // Large enough to need a fine mesh.
  std::vector<Shape> bodies;
  // Small, and they cast a shadow too.
  std::vector<Shape> bones;
  std::vector<Shape> details;
  // On the floor, behind all else.
  std::vector<Shape> patches;
  std::vector<Label> labels;
  std::optional<Plate> plate;
  // What the camera should follow.
  Eigen::AlignedBox3d subjects;
  double tallest_m = 0;
};

void add_scenery(Picture& picture, const Scenery& scenery, const SceneryFrame& frame, Looks& looks);
// The way of each marker from one frame to the next, which is the brighter the `newer` it is.
void add_trails(Picture& picture, const proto::StreamFrame& from, const proto::StreamFrame& to,
                double newer);

// Of the character's hips, in the world. Without a map of its bones, of its root.
Rigid3 hips_of(const Character& character, const Pose& pose);

// Turns frames into pictures. A character's travel is scaled about the origin, so it is moved to
// start beside its actor, and that shift is kept: any other would make its feet slide.
class Painter {
 public:
  // The next frame has nothing to do with the last.
  void jump() { to_actor_.clear(); }

  struct Subject {
    const proto::StreamScene& scene;
    const proto::StreamFrame& frame;
    const Toggles& toggles;
    const Orbit& orbit;
    const MarkerMarks& marks;
    Looks& looks;
  };

  Picture paint(const Subject& subject);

 private:
  void add_character(Picture& picture, const proto::StreamScene::Actor& known,
                     const proto::StreamFrame::Actor& actor, const Subject& subject);

  // By the actor's id.
  std::map<std::uint32_t, Vec3> to_actor_;
};

}  // namespace sinew::client
