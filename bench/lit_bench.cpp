// The search of a lit image, the partial decode of a dark one against libjpeg-turbo's whole one,
// and the direct reading of a recording against cv::VideoCapture's. All by CPU time, at 1280x720.

#include <fmt/core.h>

#include <filesystem>
#include <opencv2/imgproc.hpp>

#include "bench/bench_main.hpp"
#include "core/math/statistics.hpp"
#include "formats/marker_sets.hpp"
#include "platform/this_process.hpp"
#include "sim/cameras/renderer.hpp"
#include "sim/cameras/room_renderer.hpp"
#include "sim/performer.hpp"
#include "vision/marker_finder.hpp"
#include "vision/mjpeg_writer.hpp"
#include "vision/sources/mats.hpp"

namespace sinew {
namespace {

using namespace sim;
using namespace vision;

constexpr VideoFormat kLitFormat{1280, 720, 30};

template <class Work>
double ms_for(const Work& work) {
  const double started = platform::cpu_seconds();
  work();
  return 1e3 * (platform::cpu_seconds() - started);
}

void time_lit(const Camera& camera, std::span<const VolumeScene> scenes) {
  RoomRenderer room(kLitFormat.width, kLitFormat.height, {.shirt = {0.72, 0.72, 0.7}}, 1);
  SpotFinder finder(kLitFormat.width, kLitFormat.height, {});
  HueImage hue;
  std::vector<double> search_ms;
  std::vector<double> hue_ms;
  cv::Mat grey;
  for (const VolumeScene& scene : scenes) {
    const ColourView image = room.render(camera, scene.body, visible_spots(camera, scene));
    hue_ms.push_back(ms_for([&] { hue.of(image, {0, 1, 0}); }));
    cv::cvtColor(mat_of(image.bytes, CV_8UC3), grey, cv::COLOR_BGR2GRAY);
    search_ms.push_back(ms_for([&] { finder.find(view_of(grey)); }));
  }
  fmt::print(
      "lit room    {:.2f} ms to search, {:.2f} at the 95th percentile; {:.2f} more by colour\n",
      median(search_ms), quantile(search_ms, 0.95), median(hue_ms));
}

void time_dark(Camera camera, std::span<const VolumeScene> scenes) {
  Renderer stage(kLitFormat.width, kLitFormat.height, 1);
  MjpegWriter writer(camera.source, kLitFormat);
  for (const VolumeScene& scene : scenes) writer.write(stage.render(visible_spots(camera, scene)));
  writer.finish();
  const auto direct = open_video(camera);
  camera.capture.uses_opencv = true;
  const auto opencv = open_video(camera);
  MarkerFinder finder(camera, kLitFormat);
  std::vector<double> sparse_ms;
  std::vector<double> whole_ms;
  std::vector<double> opencv_ms;
  while (direct->grab()) {
    sparse_ms.push_back(ms_for([&] { finder.find(*direct); }));
    whole_ms.push_back(ms_for([&] { direct->retrieve(); }));
    opencv_ms.push_back(ms_for([&] { return opencv->grab() && opencv->retrieve(); }));
  }
  fmt::print(
      "dark stage  {:.2f} ms to decode in part and search: {:.1f} times as fast as a whole grey "
      "decode,\n"
      "            and {:.1f} times as fast as cv::VideoCapture\n",
      median(sparse_ms), median(whole_ms) / median(sparse_ms),
      median(opencv_ms) / median(sparse_ms));
}

int measure_images(const std::filesystem::path& folder) {
  try {
    const Actor actor = make_actor(formats::built_in_marker_set("CMU"));
    Motion motion = perform(actor.skeleton, kLitFormat.rate, 1);
    motion.frames.resize(150);
    const std::vector<VolumeScene> scenes =
        volume_scenes(record_markers(actor, motion, 0, 1), &motion);
    Camera camera = build_volume(scenes, {2, kLitFormat.width, kLitFormat.height}).cameras[0];
    camera.source = folder / "dark.avi";
    time_lit(camera, scenes);
    time_dark(camera, scenes);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}

}  // namespace
}  // namespace sinew

int main() { return sinew::measure_images(sinew::BenchFolder().path()); }
