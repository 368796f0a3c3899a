#include "client/desktop/picture.hpp"

namespace sinew::client {

void add_scenery(Picture& picture, const Scenery& scenery, const SceneryFrame& frame,
                 Looks& looks) {
  for (std::size_t o = 0; o < frame.objects.size(); ++o) {
    const Scenery::Object& object = scenery.objects[o];
    const ObjectState& state = frame.objects[o];
    const Rigid3& place = state.world_from_object;
    if (!state.visible) continue;
    if (object.kind == ObjectKind::kLight) {
      if (state.intensity > 0)
        picture.lights.push_back({place.translation, state.intensity * state.colour.cwiseAbs2()});
      continue;
    }
    const auto look = object.kind == ObjectKind::kModel ? looks.file(object.model_file)
                                                        : looks.shape(object.kind);
    if (look)
      picture.figures.push_back(
          {look,
           {joint_matrix(place.rotation.toRotationMatrix() * state.scale.asDiagonal(),
                         place.translation)},
           state.colour});
  }
  for (std::size_t c = 0; c < frame.cloths.size(); ++c) {
    const Scenery::Cloth& cloth = scenery.cloths[c];
    picture.figures.push_back(
        {std::make_shared<Look>(
             look_of({frame.cloths[c], {}, lattice_triangles(cloth.columns, cloth.rows)})),
         {joint_matrix(Mat3::Identity(), Vec3::Zero())},
         cloth.colour});
  }
  for (const ParticleCloud& cloud : frame.particles) {
    const Eigen::Vector3f colour = cloud.colour.cast<float>();
    for (std::size_t p = 0; p < cloud.points.size(); ++p) {
      const Eigen::Vector3f& point = cloud.points[p];
      picture.sparks.push_back(
          {{point.x(), point.y(), point.z(), static_cast<float>(cloud.size_m)},
           {colour.x(), colour.y(), colour.z(), std::min(1.0F, cloud.life[p] / 100.0F)}});
    }
  }
}

}  // namespace sinew::client
