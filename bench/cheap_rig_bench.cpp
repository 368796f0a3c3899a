// A cheap rig, live: six free-running 1280x800 Motion JPEG cameras at 60 Hz, with motion blur,
// jittery stamps and reflections. Its CPU load and its delay from image to pose, decoding included.
// The delay is by the wall clock, so it needs a quiet machine.

#include <fmt/core.h>
#include <unistd.h>

#include "bench/bench_main.hpp"
#include "formats/calibration/rig_file.hpp"
#include "pipeline/simulation/film_writer.hpp"
#include "pipeline/simulation/simulated_capture.hpp"
#include "pipeline/simulation/simulated_take.hpp"
#include "platform/this_process.hpp"
#include "server/inputs/camera_input.hpp"
#include "server/service.hpp"
#include "sim/characters.hpp"
#include "tests/support/namespaces.hpp"
#include "vision/blob_detector.hpp"
#include "vision/paced_source.hpp"

namespace sinew {
namespace {

constexpr double kCheapRate = 60;
constexpr double kCheapSeconds = 8;
// For the actor to be found and the cameras' offsets to settle.
constexpr double kCheapWarmUpS = 2;

double time_of_day_s() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

double process_cpu_s() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

Rig film_cheap_rig(const SimulatedCapture& capture, const std::filesystem::path& folder) {
  const std::size_t scenes =
      std::min<std::size_t>(capture.scenes.size(), kCheapSeconds * capture.motion.rate);
  const Film film(build_volume(capture.scenes, {.cameras = 6}),
                  std::span(capture.scenes).first(scenes), capture.motion.rate,
                  {.rate = kCheapRate,
                   .free_running = true,
                   .exposure_s = 0.002,
                   .jitter_s = 0.001,
                   .reflections = 5});
  write_film(film, UpAxis::kPlusY, folder, [](double) {});
  return read_rig(folder / "rig.toml");
}

void time_one_camera(const Camera& camera) {
  const std::unique_ptr<FrameSource> video = open_video(camera);
  BlobDetector detector;
  std::vector<double> decode_s;
  std::vector<double> detect_s;
  while (video->grab()) {
    const double started = cpu_seconds();
    const ImageView image = video->retrieve().value();
    const double decoded = cpu_seconds();
    detector.detect(image);
    detect_s.push_back(cpu_seconds() - decoded);
    decode_s.push_back(decoded - started);
  }
  fmt::print("an image  {:.0f} kB, {:.2f} ms of CPU to decode and {:.3f} ms to find its blobs\n",
             1e-3 * std::filesystem::file_size(camera.source) / decode_s.size(),
             1e3 * median(decode_s), 1e3 * median(detect_s));
}

// One lap of the videos, each image handed over at its own time, through the server's threads.
bool time_live(const Rig& rig, const Actor& actor) {
  LiveSetup setup{.rate = kCheapRate, .rig = rig, .actors = {actor}, .real_time = true};
  setup.casting.common = std::make_shared<Character>(built_in_character());
  const double behind_s = LivePipeline(setup).delay_s();
  const double lap_start_s = std::ceil(time_of_day_s() / kCheapSeconds) * kCheapSeconds;
  const double from_s = lap_start_s + kCheapWarmUpS;
  const double until_s = lap_start_s + kCheapSeconds - 0.2;
  std::this_thread::sleep_for(std::chrono::duration<double>(lap_start_s - time_of_day_s()));

  Show show{"Cheap rig", std::move(setup)};
  show.input = run_live_cameras(rig, [](const Camera& camera, std::size_t place) {
    return play_as_live(open_centroids(camera, place));
  });
  std::vector<double> latencies_s;
  show.observer = [&](const LiveFrame& frame, double latency_s) {
    const double now_s = time_of_day_s();
    const bool has_pose =
        frame.performers.at(0).character && frame.performers[0].character->tracked;
    if (has_pose && now_s > from_s && now_s < until_s) latencies_s.push_back(latency_s);
  };
  Service service(Address{.port = 0});
  service.start(std::move(show));
  std::this_thread::sleep_for(std::chrono::duration<double>(from_s - time_of_day_s()));
  const double started_cpu_s = process_cpu_s();
  double cores = 0;
  service.serve_until([&] {
    cores = (process_cpu_s() - started_cpu_s) / (time_of_day_s() - from_s);
    return time_of_day_s() > until_s;
  });
  fmt::print(
      "load      {:.2f} cores, for {:.1f} of {:g} poses a second\n"
      "delay     {:.1f} ms median, {:.1f} ms at the 99th percentile, from a frame's first image\n"
      "          and the pose is {:.1f} ms behind that, for alignment and smoothing\n",
      cores, latencies_s.size() / (until_s - from_s), kCheapRate, 1e3 * median(latencies_s),
      1e3 * quantile(latencies_s, 0.99), 1e3 * behind_s);
  return !latencies_s.empty();
}

int measure_cheap_rig(const std::filesystem::path& folder) {
  try {
    const SimulatedCapture capture = rehearse(2 * kCheapRate, 1);
    const Rig rig = film_cheap_rig(capture, folder);
    fmt::print("6 free-running 1280x800 Motion JPEG cameras at {:g} Hz\n", kCheapRate);
    time_one_camera(rig.cameras[0]);
    return time_live(rig, capture.fitted) ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}

}  // namespace
}  // namespace sinew

int main() { return sinew::measure_cheap_rig(sinew::BenchFolder().path()); }
