#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/math/types.hpp"

// What a scene has beside its actors. Colours are sRGB, from 0 to 1.
namespace sinew::inline core {

// Each shape fills a cube of 1 m round its origin, with its axis along Y.
enum class ObjectKind : std::uint8_t { kBox, kSphere, kCylinder, kCone, kModel, kLight };
inline constexpr std::array kObjectKindNames{"box", "sphere", "cylinder", "cone", "model", "light"};

struct Scenery {
  struct Object {
    std::string name;
    ObjectKind kind = ObjectKind::kBox;
    // Of a model: a path on disk, or in a stream the route that serves it.
    std::string model_file;
  };
  struct Cloth {
    std::string name;
    std::size_t columns = 0;
    std::size_t rows = 0;
    Vec3 colour = Vec3::Ones();
  };

  std::vector<Object> objects;
  std::vector<Cloth> cloths;
};

struct ObjectState {
  bool visible = false;
  Rigid3 world_from_object;
  Vec3 scale = Vec3::Ones();
  Vec3 colour = Vec3::Ones();
  // Of a light, in candela.
  double intensity = 0;
};

// It looks along its -Z, with +Y up.
struct Shot {
  std::string camera;
  Rigid3 world_from_camera;
  // From the bottom of the picture to its top.
  double field_of_view = radians(40);
};

struct ParticleCloud {
  std::vector<Eigen::Vector3f> points;
  // For each, from 255 at its birth to 0 at its end.
  std::vector<std::uint8_t> life;
  double size_m = 0.02;
  Vec3 colour = Vec3::Ones();
};

// In the world, and in the Scenery's order.
struct SceneryFrame {
  std::vector<ObjectState> objects;
  std::optional<Shot> shot;
  // Row after row.
  std::vector<std::vector<Eigen::Vector3f>> cloths;
  std::vector<ParticleCloud> particles;

  bool empty() const { return objects.empty() && !shot && cloths.empty() && particles.empty(); }
};

}  // namespace sinew::inline core
