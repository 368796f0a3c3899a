// Usage: solve_bench TAKE [PEER_COMMAND] [Google Benchmark's flags]
// Times fitting an actor and solving a take. PEER_COMMAND is run on the same take in the same run,
// and must print JSON with "us_per_frame"; each solve is then given as a share of that time.

#include <benchmark/benchmark.h>

#include <limits>
#include <string>

#include "bench/bench_main.hpp"
#include "bench/peer.hpp"
#include "core/solve/pose_solver.hpp"
#include "formats/bvh/bvh.hpp"
#include "pipeline/offline/run_recipe.hpp"
#include "pipeline/offline/solve_take.hpp"
#include "pipeline/offline/take.hpp"
#include "platform/this_process.hpp"

namespace sinew {
namespace {

// Registers a benchmark whose `run` returns the CPU seconds of one pass over the take. It reports
// the best pass, as the peer does.
template <class Run>
void per_frame(const char* name, std::size_t frames, double peer_us, Run run) {
  benchmark::RegisterBenchmark(name, [=](benchmark::State& state) {
    double best = std::numeric_limits<double>::infinity();
    for ([[maybe_unused]] auto pass : state) best = std::min(best, run());
    const double us = 1e6 * best / static_cast<double>(frames);
    state.counters["us_per_frame"] = us;
    if (peer_us > 0) state.counters["share_of_peer"] = us / peer_us;
  })->Unit(benchmark::kMillisecond);
}

// Forward and backward by turns, for 50 s. Gives its frames.
std::size_t write_long_take(const MarkerTake& markers, const std::filesystem::path& path) {
  const auto last = static_cast<std::int64_t>(markers.frame_count) - 1;
  std::vector<std::size_t> frames(std::lround(50 * markers.rate));
  for (std::int64_t f = 0; f < std::ssize(frames); ++f) frames[f] = std::abs(f % (2 * last) - last);
  write_marker_file(path, {.take = select_frames(markers, frames)});
  return frames.size();
}

void run_benchmarks(const std::string& path, const std::string& peer) {
  const Performance performance = load_take(path).performances.at(0);
  const Actor& actor = performance.actor;
  const MarkerTake& markers = performance.markers;
  const double peer_us = peer.empty() ? 0 : peer_us_per_frame(peer, path);
  if (peer_us > 0) benchmark::AddCustomContext("peer_us_per_frame", std::to_string(peer_us));

  per_frame("solve/limits", markers.frame_count, peer_us, [&] {
    PoseSolver solver(actor, markers.rate);
    MarkerFrame frame;
    const double started = cpu_seconds();
    for (std::size_t f = 0; f < markers.frame_count; ++f, ++frame.stamp.index) {
      frame.markers.assign(markers.frame(f).begin(), markers.frame(f).end());
      benchmark::DoNotOptimize(solver.solve(frame).pose.root_position);
    }
    return cpu_seconds() - started;
  });
  per_frame("solve/limits_and_contacts", markers.frame_count, peer_us,
            [&] { return solve_take(actor, markers, {.smooth = false}).solve_seconds; });
  per_frame("solve/whole_take", markers.frame_count, peer_us, [&] {
    const SolvedTake solved = solve_take(actor, markers);
    return solved.solve_seconds + solved.take_seconds;
  });
  per_frame("solve/live_with_smoothing", markers.frame_count, peer_us,
            [&] { return solve_take(actor, markers, {.live = true}).solve_seconds; });
  const BenchFolder folder;
  const std::size_t frames = write_long_take(markers, folder.path() / "long.c3d");
  per_frame("solve/50_s_with_fit_and_files", frames, peer_us, [&] {
    // Of every thread.
    const std::clock_t started = std::clock();
    write_bvh(folder.path() / "long.bvh",
              run_recipe({.take = folder.path() / "long.c3d"}).actors.at(0).solved.motion);
    return static_cast<double>(std::clock() - started) / CLOCKS_PER_SEC;
  });
  benchmark::RegisterBenchmark("read_and_fit_actor", [&](benchmark::State& state) {
    for ([[maybe_unused]] auto pass : state) benchmark::DoNotOptimize(load_take(path));
  })->Unit(benchmark::kMillisecond);
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace
}  // namespace sinew

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  return sinew::bench_main(argc, argv, {"TAKE [PEER_COMMAND]", 1, 2},
                           [](const auto& words) { sinew::run_benchmarks(words[0], words[1]); });
}
