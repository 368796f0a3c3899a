#include "proto/scenery_messages.hpp"

#include <algorithm>

#include "platform/text.hpp"
#include "proto/body_messages.hpp"
#include "proto/stream.hpp"

namespace sinew::proto {
namespace {

// Steps between points this far out still fit their 32 bits.
constexpr float kFarthestMm = 1e9F;

void pack_points(const std::vector<Eigen::Vector3f>& points, v1::PackedPoints& message) {
  message.mutable_steps_mm()->Reserve(3 * points.size());
  std::array<std::int32_t, 3> last{};
  for (const Eigen::Vector3f& point : points) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::int32_t mm = std::lrint(std::clamp(1000 * point[axis], -kFarthestMm, kFarthestMm));
      message.add_steps_mm(mm - std::exchange(last[axis], mm));
    }
  }
}

std::vector<Eigen::Vector3f> unpack_points(const v1::PackedPoints& message, std::size_t count) {
  if (static_cast<std::size_t>(message.steps_mm_size()) != 3 * count)
    throw StreamError("a cloth or an emitter has the wrong number of points");
  std::vector<Eigen::Vector3f> points(count);
  Vec3 mm = Vec3::Zero();
  for (std::size_t i = 0; i < count; ++i) {
    mm += Eigen::Map<const Eigen::Vector3i>(&message.steps_mm().Get(3 * i)).cast<double>();
    points[i] = (mm / 1000).cast<float>();
  }
  return points;
}

}  // namespace

void pack(const Scenery& scenery, v1::Scenery& message) {
  for (const Scenery::Object& object : scenery.objects) {
    v1::Object& packed = *message.add_objects();
    packed.set_name(platform::as_utf8(object.name));
    packed.set_kind(kObjectKindNames.at(static_cast<std::size_t>(object.kind)));
    packed.set_model_file(platform::as_utf8(object.model_file));
  }
  for (const Scenery::Cloth& cloth : scenery.cloths) {
    v1::Cloth& packed = *message.add_cloths();
    packed.set_name(platform::as_utf8(cloth.name));
    packed.set_columns(cloth.columns);
    packed.set_rows(cloth.rows);
    pack(cloth.colour, *packed.mutable_colour());
  }
}

void pack(const SceneryFrame& frame, v1::SceneryFrame& message) {
  for (const ObjectState& object : frame.objects) {
    if (!object.visible) continue;
    v1::ObjectFrame& packed = *message.add_objects();
    packed.set_index(&object - frame.objects.data());
    pack(object.world_from_object.translation, *packed.mutable_position());
    pack(object.world_from_object.rotation, *packed.mutable_rotation());
    pack(object.scale, *packed.mutable_scale());
    pack(object.colour, *packed.mutable_colour());
    packed.set_intensity(object.intensity);
  }
  if (frame.shot) {
    v1::Shot& packed = *message.mutable_shot();
    packed.set_camera(platform::as_utf8(frame.shot->camera));
    pack(frame.shot->world_from_camera.translation, *packed.mutable_position());
    pack(frame.shot->world_from_camera.rotation, *packed.mutable_rotation());
    packed.set_field_of_view(frame.shot->field_of_view);
  }
  for (const auto& points : frame.cloths) pack_points(points, *message.add_cloths());
  for (const ParticleCloud& cloud : frame.particles) {
    v1::Particles& packed = *message.add_particles();
    pack_points(cloud.points, *packed.mutable_points());
    packed.set_life(cloud.life.data(), cloud.life.size());
    packed.set_size(cloud.size_m);
    pack(cloud.colour, *packed.mutable_colour());
  }
}

Scenery unpack(const v1::Scenery& message) {
  Scenery scenery;
  for (const v1::Object& object : message.objects()) {
    // A kind from a later version is shown as a box.
    const std::size_t kind =
        std::ranges::find(kObjectKindNames, object.kind()) - kObjectKindNames.begin();
    scenery.objects.push_back({object.name(),
                               static_cast<ObjectKind>(kind % kObjectKindNames.size()),
                               object.model_file()});
  }
  for (const v1::Cloth& cloth : message.cloths())
    scenery.cloths.push_back({cloth.name(), cloth.columns(), cloth.rows(), unpack(cloth.colour())});
  return scenery;
}

SceneryFrame unpack(const v1::SceneryFrame& message, const Scenery& scenery) {
  SceneryFrame frame{std::vector<ObjectState>(scenery.objects.size())};
  for (const v1::ObjectFrame& object : message.objects()) {
    if (object.index() >= frame.objects.size())
      throw StreamError("a frame has an object that the scene has not");
    frame.objects[object.index()] = {true,
                                     {unpack(object.rotation()), unpack(object.position())},
                                     unpack(object.scale()),
                                     unpack(object.colour()),
                                     object.intensity()};
  }
  if (message.has_shot()) {
    const v1::Shot& shot = message.shot();
    frame.shot = {
        shot.camera(), {unpack(shot.rotation()), unpack(shot.position())}, shot.field_of_view()};
  }
  for (const v1::PackedPoints& points : message.cloths()) {
    if (frame.cloths.size() == scenery.cloths.size())
      throw StreamError("a frame has a cloth that the scene has not");
    const Scenery::Cloth& cloth = scenery.cloths[frame.cloths.size()];
    frame.cloths.push_back(unpack_points(points, cloth.columns * cloth.rows));
  }
  for (const v1::Particles& cloud : message.particles()) {
    frame.particles.push_back({unpack_points(cloud.points(), cloud.life().size()),
                               {cloud.life().begin(), cloud.life().end()},
                               cloud.size(),
                               unpack(cloud.colour())});
  }
  return frame;
}

}  // namespace sinew::proto
