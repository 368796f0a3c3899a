// Usage: retarget_bench TAKE CHARACTER [Google Benchmark's flags]
// Solves the take, and times putting it on the character: live, offline, and reducing its keys.

#include <benchmark/benchmark.h>

#include <limits>

#include "bench/bench_main.hpp"
#include "core/retarget/key_reduction.hpp"
#include "core/retarget/shape/anatomy.hpp"
#include "pipeline/load_character.hpp"
#include "pipeline/offline/retarget_take.hpp"
#include "pipeline/offline/solve_take.hpp"
#include "pipeline/offline/take.hpp"
#include "platform/this_process.hpp"

namespace sinew {
namespace {

// Reports the best CPU time of `pass`, which goes through `frames` frames.
template <class Pass>
void time_passes(const char* name, std::size_t frames, Pass pass) {
  benchmark::RegisterBenchmark(name, [=](benchmark::State& state) {
    double best = std::numeric_limits<double>::infinity();
    for ([[maybe_unused]] auto round : state) {
      const double started = cpu_seconds();
      pass(state);
      best = std::min(best, cpu_seconds() - started);
    }
    state.counters["us_per_frame"] = 1e6 * best / static_cast<double>(frames);
  })->Unit(benchmark::kMillisecond);
}

void time_retargeting(const std::string& take, const std::string& character_name) {
  const Performance performance = load_take(take).performances.at(0);
  const Motion motion = solve_take(performance.actor, performance.markers).motion;
  const Character character = load_character(character_name).character;
  const std::size_t frames = motion.frames.size();
  benchmark::AddCustomContext("joints", std::to_string(character.skeleton.size()));

  Retargeter retargeter(motion.skeleton, character, motion.rate);
  time_passes("retarget/live", frames, [&](benchmark::State& /*state*/) {
    for (const PoseFrame& frame : motion.frames)
      benchmark::DoNotOptimize(retargeter.retarget(frame).pose.root_position);
  });
  Retargeter plain(motion.skeleton, character, motion.rate, {.adapt_arms = false});
  time_passes("retarget/live_with_free_arms", frames, [&](benchmark::State& /*state*/) {
    for (const PoseFrame& frame : motion.frames)
      benchmark::DoNotOptimize(plain.retarget(frame).pose.root_position);
  });
  const SourceMotion source{named_character(motion.skeleton), motion};
  time_passes("retarget/offline_with_set_up", frames, [&](benchmark::State& /*state*/) {
    benchmark::DoNotOptimize(retarget_take(source, character));
  });

  // Ten times the take shows that the time for each frame does not grow.
  const Motion once = retarget_take(source, character).motion;
  Motion tenfold{once.skeleton, once.rate, {}};
  for (int i = 0; i < 10; ++i)
    tenfold.frames.insert(tenfold.frames.end(), once.frames.begin(), once.frames.end());
  const auto time_reduction = [](const char* name, const Motion& shown) {
    time_passes(name, shown.frames.size(), [&shown](benchmark::State& state) {
      state.counters["keys_per_frame"] =
          static_cast<double>(key_count(to_reduced_clip(shown, 0.0005))) /
          static_cast<double>(shown.frames.size());
    });
  };
  time_reduction("reduce_keys/0.5mm", once);
  time_reduction("reduce_keys/0.5mm_ten_times_as_long", tenfold);
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace
}  // namespace sinew

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  return sinew::bench_main(argc, argv, {"TAKE CHARACTER", 2, 2},
                           [](const auto& words) { sinew::time_retargeting(words[0], words[1]); });
}
