// Usage: reconstruct_bench [Google Benchmark's flags]
// Times the live stage from centroids to points, by cameras and markers, with a shared shutter and
// with free-running cameras. Each performer wears 53 markers, and they hide one another.

#include <benchmark/benchmark.h>

#include "bench/crowd.hpp"
#include "core/reconstruct/reconstructor.hpp"
#include "platform/this_process.hpp"
#include "sim/cameras/point_score.hpp"

namespace sinew {
namespace {

// The cameras' times are found in these.
constexpr std::size_t kUntimedFrames = 120;

void reconstruct_live(benchmark::State& state) {
  const std::vector<VolumeScene> scenes = Crowd(state.range(1), 360).scenes;
  const Rig rig = build_volume(scenes, {static_cast<std::size_t>(state.range(0)), 2048, 1280});
  const Film film(rig, scenes, Crowd::kRate, {.free_running = state.range(2) != 0});
  const Footage footage = film.ideal_footage(0.05);
  PointScore score(film);
  std::vector<double> times_us;
  for ([[maybe_unused]] auto pass : state) {
    Reconstructor reconstructor(rig, {.rate = Crowd::kRate});
    for (std::size_t image = 0; image < film.image_count(); ++image) {
      const CentroidFrame frame = frame_of(footage, image);
      const double started = cpu_seconds();
      const std::vector<Vec3>& points = reconstructor.reconstruct(frame).points;
      if (image < kUntimedFrames) continue;
      times_us.push_back(1e6 * (cpu_seconds() - started));
      if (image % 40 != 0) continue;
      score.add(film.exposed_s(0, image) - reconstructor.delay_s(),
                std::vector<Sample>(points.begin(), points.end()));
    }
  }
  const auto markers = static_cast<double>(scenes[0].markers.size());
  state.counters["markers"] = markers;
  state.counters["us_per_frame"] = mean(times_us);
  // By then the search for the cameras' clocks is over.
  state.counters["last_second_us"] =
      mean(std::vector(times_us.end() - std::lround(Crowd::kRate), times_us.end()));
  state.counters["p99_us"] = quantile(times_us, 0.99);
  state.counters["ns_per_camera_marker"] = 1e3 * mean(times_us) / markers / state.range(0);
  state.counters["found"] = score.found_share();
  state.counters["ghosts"] = score.ghost_share();
}

BENCHMARK(reconstruct_live)
    ->ArgNames({"cameras", "performers", "free"})
    ->ArgsProduct({{4, 8, 16, 32}, {1, 4, 10}, {0, 1}})
    ->Iterations(1)
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace sinew

BENCHMARK_MAIN();
