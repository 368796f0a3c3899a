#pragma once

#include <span>

#include "core/math/random.hpp"
#include "sim/volume.hpp"
#include "vision/image.hpp"

namespace sinew::sim {

// In sRGB, from 0 to 1.
struct RoomOptions {
  Vec3 markers = Vec3::Ones();
  Vec3 shirt{0.2, 0.22, 0.3};
};

// A webcam in a lit room: a textured background with glints of its own, a shaded body in shirt and
// trousers, and markers that are no brighter than white paper.
class RoomRenderer {
 public:
  RoomRenderer(int width, int height, RoomOptions options, std::uint64_t seed);

  // In place of the drawn room. It has the same size.
  void set_background(const vision::ColourView& image);

  // Valid until the next call.
  vision::ColourView render(const Camera& camera, std::span<const Capsule> body,
                            std::span<const Spot> spots);

 private:
  void draw_room();
  void dress(std::span<const Capsule> body);
  void draw_limb(const Camera& camera, const Capsule& limb, const Vec3& colour);
  void draw_spot(const Spot& spot, const Vec3& colour);
  void blend(int x, int y, const Vec3& colour, double share);

  int width_;
  int height_;
  RoomOptions options_;
  Random random_;
  // By capsule.
  std::vector<Vec3> clothes_;
  std::vector<std::int8_t> noise_;
  std::vector<std::uint8_t> room_;
  std::vector<std::uint8_t> pixels_;
};

}  // namespace sinew::sim
