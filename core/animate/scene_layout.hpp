#pragma once

#include <map>

#include "core/animate/track.hpp"
#include "core/body/motion.hpp"
#include "core/body/scenery.hpp"
#include "core/curves/smoothing_spline.hpp"
#include "core/curves/transform_blend.hpp"

// Objects and cameras among the actors of a scene.
namespace sinew::inline core::animate {

// A bone of an actor, an object, or with neither the world.
struct Anchor {
  std::optional<std::size_t> actor;
  JointIndex joint = 0;
  std::optional<std::size_t> object;
};

struct Attachment {
  double from_s = 0;
  Anchor parent;
  // The object keeps its place when it is handed over. If this is not 0, it moves in that time to
  // where its own keys put it on the new parent.
  double settle_s = 0;
};

// Keys of a whole transform, which are blended by combine().
struct TransformKeys {
  std::vector<ScaledPlace> places;
  // Gives a place among them.
  Curve index;
};

struct SceneObject {
  Scenery::Object look;
  // On its parent. On a path, they are from where the path has it and the way that it heads.
  Track position = Vec3(0, 0, 0);
  Track rotation = Quat::Identity();
  Track scale = Vec3(1, 1, 1);
  std::optional<TransformKeys> transform;
  std::optional<Journey> journey;
  Track colour = Vec3(0.8, 0.8, 0.8);
  Track intensity = 20.0;
  // It is from 0.5 on.
  Track visible = 1.0;
  // In the order of time. An object's parent comes before it.
  std::vector<Attachment> attachments{{}};
};

struct SceneCamera {
  std::string name;
  // From the path, and from what it follows.
  Track position = Vec3(0, 0, 0);
  std::optional<Journey> journey;
  std::optional<Anchor> follows;
  // It looks at `aim`, from `watches` if it has that; or else it has the rotation.
  std::optional<Anchor> watches;
  Track aim = Vec3(0, 1, 0);
  std::optional<Track> rotation;
  Track field_of_view = radians(40);
};

struct CameraCut {
  double at_s = 0;
  std::size_t camera = 0;
};

// The action slows down from `at_s` on, while the camera sweeps round what it looks at.
struct BulletTime {
  double at_s = 0;
  // How long it takes to watch, without the ramps at either end.
  double seconds = 2;
  double speed = 0.01;
  double ramp_s = 0.3;
  double sweep = 0;

  double action_before_s() const { return ramp_s * (1 + speed) / 2; }
  double end_s() const { return at_s + seconds * speed + action_before_s(); }
};

struct SceneLayout {
  std::vector<SceneObject> objects;
  std::vector<SceneCamera> cameras;
  // Both are in the order of time, and no bullet time overlaps another.
  std::vector<CameraCut> cuts;
  std::vector<BulletTime> bullet_times;
};

// The time of the action at a time of the film, and the reverse for one outside any bullet time.
double action_time(std::span<const BulletTime> bullet_times, double film_s);
double film_time(std::span<const BulletTime> bullet_times, double action_s);

// Says where everything is at any time.
class SceneSampler {
 public:
  // The actors' motions are on their characters. All must outlive it.
  SceneSampler(const SceneLayout& layout, std::vector<const Motion*> actors);

  SceneryFrame at(double film_s);

 private:
  ScaledPlace on_parent(std::size_t object, double time_s);
  Rigid3 object_place(std::size_t object, std::size_t attachment, double time_s);
  Rigid3 place_of(const Anchor& anchor, double time_s);
  // Without the bob and sway of a walk.
  Vec3 calm_place_of(const Anchor& anchor, double time_s);
  Rigid3 along(const Journey& journey, double time_s);
  Shot shot(double film_s, double time_s);

  const SceneLayout& layout_;
  std::vector<const Motion*> actors_;
  // For each object and attachment: what keeps it where it was when it was handed over.
  std::vector<std::vector<Rigid3>> grips_;
  std::map<const Journey*, Odometer> odometers_;
  std::map<std::pair<std::size_t, JointIndex>, SmoothingSpline> calm_paths_;
};

}  // namespace sinew::inline core::animate
