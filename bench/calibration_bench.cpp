// Calibrates simulated volumes from a 30 s sweep of a 500 mm wand, and prints the CPU time from
// centroids to the verdict and the worst error of a distance between two cameras.
#include <fmt/core.h>

#include "calibration/poses/poses.hpp"
#include "calibration/wand_finder.hpp"
#include "platform/this_process.hpp"
#include "sim/calibration_props.hpp"
#include "sim/cameras/film.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew {
namespace {

double worst_camera_distance_error(const Rig& found, const Rig& truth) {
  double worst = 0;
  for (std::size_t a = 0; a < truth.cameras.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      const auto distance = [&](const Rig& rig) {
        return (rig.cameras[a].position() - rig.cameras[b].position()).norm();
      };
      worst = std::max(worst, std::abs(distance(found) - distance(truth)));
    }
  }
  return worst;
}

void measure_wand(std::size_t cameras, const char* kind, const FilmOptions& faults,
                  double noise_px) {
  const WandSweep sweep{.seconds = 30};
  const std::vector<VolumeScene> scenes = volume_scenes(wave_wand(sweep));
  const Rig truth = build_volume(scenes, {.cameras = cameras});
  const Footage footage = Film(truth, scenes, sweep.rate, faults).ideal_footage(noise_px);
  Rig lenses = truth;
  for (Camera& camera : lenses.cameras) camera.camera_from_world = {};

  const double started = cpu_seconds();
  const calibration::Target wand = calibration::wand_target(sweep.places_m);
  std::vector<calibration::TargetTrack> tracks(cameras);
  for (std::size_t i = 0; i < cameras; ++i) {
    tracks[i] = find_wand(footage[i], lenses.cameras[i].lens, wand);
  }
  const calibration::PoseResult result = calibrate_poses(lenses, std::move(tracks), wand);
  fmt::print("{:>7}  {:<14}{:>8.2f}{:>7.2f}{:>10.2f}{:>16.2f}  {}\n", cameras, kind, noise_px,
             cpu_seconds() - started, 1e3 * worst_camera_distance_error(result.rig, truth),
             1e3 * result.cameras[0].uncertainty_m.value_or(NAN), result.verdict.word());
}

}  // namespace
}  // namespace sinew

int main() {
  fmt::print("cameras  shutters      noise px  CPU s  worst mm  uncertainty mm  verdict\n");
  for (const std::size_t cameras : {2, 4, 8, 16, 32})
    sinew::measure_wand(cameras, "common", {}, 0.1);
  sinew::measure_wand(8, "free, 1 s off",
                      {.free_running = true, .stagger_frames = 60, .reflections = 5}, 0.3);
}
