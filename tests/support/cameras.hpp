#pragma once

#include <string>

#include "core/camera/centroids.hpp"
#include "sim/cameras/renderer.hpp"
#include "tests/support/namespaces.hpp"
#include "vision/mjpeg_writer.hpp"

namespace sinew::test {

// Small images with one spot, whose column tells the image's number.
inline constexpr VideoFormat kCountingFormat{160, 48, 100};

inline Spot counting_spot(int number) { return {{10 + number, 20}, 2}; }
inline int number_shown(const Centroid& spot) { return std::lround(spot.pixel.x()) - 10; }

inline Camera counting_camera(const std::string& source) {
  return {"left", {kCountingFormat.width, kCountingFormat.height}, {}, source};
}

inline Camera write_counting_video(const std::filesystem::path& path, int images,
                                   double rate = kCountingFormat.rate) {
  Renderer renderer(kCountingFormat.width, kCountingFormat.height, 1);
  MjpegWriter video(path, {kCountingFormat.width, kCountingFormat.height, rate});
  for (int number = 0; number < images; ++number) {
    video.write(renderer.render(std::array{counting_spot(number)}));
  }
  video.finish();
  return counting_camera(path);
}

}  // namespace sinew::test
