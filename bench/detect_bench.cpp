// Usage: detect_bench [Google Benchmark's flags]
// Times finding a stranger: the search that a live session waits for, and that of an offline take.

#include <benchmark/benchmark.h>

#include "core/detect/find_people.hpp"
#include "formats/marker_sets.hpp"
#include "sim/performer.hpp"
#include "sim/point_cloud.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew {
namespace {

constexpr double kBenchRate = 120;

void find_stranger(benchmark::State& state, const char* set, double seconds) {
  const Actor actor = make_actor(built_in_marker_set(set));
  Motion motion = perform(actor.skeleton, kBenchRate, 1);
  motion.frames.resize(std::lround(seconds * kBenchRate));
  MarkerTake take = record_markers(actor, motion, 0.001, 1);
  const std::vector<PointFrame> cloud = make_cloud(std::span(&take, 1));
  for ([[maybe_unused]] auto pass : state) {
    if (find_people(cloud, kBenchRate, built_in_set_layouts(), false).size() != 1)
      state.SkipWithError("the stranger was not found");
  }
}

BENCHMARK_CAPTURE(find_stranger, cmu_first_glimpse, "CMU", 0.4)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(find_stranger, isb_first_glimpse, "ISB", 0.4)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(find_stranger, cmu_ten_seconds, "CMU", 10)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace sinew

BENCHMARK_MAIN();
