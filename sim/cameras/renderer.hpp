#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/math/random.hpp"
#include "sim/volume.hpp"
#include "vision/frame_source.hpp"

namespace sinew::sim {

// An image sensor behind a slightly soft lens, in a dark room.
class Renderer {
 public:
  Renderer(int width, int height, std::uint64_t seed);

  // The result is valid until the next call.
  vision::ImageView render(std::span<const Spot> spots);

 private:
  void draw(const Spot& spot);

  int width_;
  int height_;
  Random random_;
  // Drawing noise for each pixel would cost more than all else, so rows start at random places in
  // these: the dark level with its noise, and unit normal numbers.
  std::vector<std::uint8_t> dark_;
  std::vector<float> normals_;
  std::vector<std::uint8_t> pixels_;
};

// Films the scenes as they are asked for, round and round. They must outlive it.
std::unique_ptr<vision::FrameSource> virtual_camera(const Camera& camera,
                                                    std::span<const VolumeScene> scenes,
                                                    double rate, std::uint64_t seed);

}  // namespace sinew::sim
