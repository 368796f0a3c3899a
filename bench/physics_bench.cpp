// Usage: physics_bench TAKE CHARACTER [Google Benchmark's flags]
// Puts the take on the character, and times its spring bones, a cape and 5,000 particles.

#include <benchmark/benchmark.h>

#include "bench/bench_main.hpp"
#include "core/math/statistics.hpp"
#include "core/physics/secondary_motion.hpp"
#include "core/retarget/shape/anatomy.hpp"
#include "pipeline/load_character.hpp"
#include "pipeline/offline/retarget_take.hpp"
#include "pipeline/offline/solve_take.hpp"
#include "pipeline/offline/take.hpp"
#include "platform/this_process.hpp"

namespace sinew {
namespace {

constexpr double kParticleLife = 1;

// CPU time of each frame, from when the first particles die and their number is steady.
void time_frames(benchmark::State& state, const Character& character, const Motion& motion,
                 const Effects& effects) {
  std::vector<double> times_ms;
  SceneryFrame out;
  for ([[maybe_unused]] auto round : state) {
    SecondaryMotion physics(character, effects);
    for (std::size_t f = 0; f < motion.frames.size(); ++f) {
      PoseFrame frame = motion.frames[f];
      const double started = cpu_seconds();
      out = {};
      physics.step(1 / motion.rate, frame, {}, out);
      if (f > kParticleLife * motion.rate) times_ms.push_back(1000 * (cpu_seconds() - started));
    }
  }
  state.counters["mean_ms"] = mean(times_ms);
  state.counters["median_ms"] = median(times_ms);
  state.counters["p99_ms"] = quantile(times_ms, 0.99);
  for (const ParticleCloud& cloud : out.particles)
    state.counters["particles"] += static_cast<double>(cloud.points.size());
}

void time_physics(const std::string& take, const std::string& character_name) {
  const Performance performance = load_take(take).performances.at(0);
  const Motion solved = solve_take(performance.actor, performance.markers).motion;
  const Character character = load_character(character_name).character;
  const SourceMotion source{named_character(solved.skeleton), solved};
  const Motion motion = retarget_take(source, character).motion;
  const Motion at_60_hz = retarget_take(source, character, {.rate = 60}).motion;
  const auto add = [&](const char* name, const Motion& shown, const Effects& effects) {
    benchmark::RegisterBenchmark(name, time_frames, character, shown, effects)
        ->Unit(benchmark::kMillisecond)
        ->Iterations(3);
  };
  const EmitterEffect sparks{
      .bone = "RightHand", .per_second = 5000, .life_s = kParticleLife, .spread_m_s = 2};
  EmitterEffect swarm = sparks;
  swarm.flocking = 1;
  swarm.attraction_m_s2 = 5;
  add("springs", motion, {});
  add("springs+cape", motion, {.cloths = {{}}});
  add("springs+particles", motion, {.emitters = {sparks}});
  add("all", motion, {.cloths = {{}}, .emitters = {sparks}});
  add("all/flocking", motion, {.cloths = {{}}, .emitters = {swarm}});
  add("all/60Hz", at_60_hz, {.cloths = {{}}, .emitters = {sparks}});
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace
}  // namespace sinew

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  return sinew::bench_main(argc, argv, {"TAKE CHARACTER", 2, 2},
                           [](const auto& words) { sinew::time_physics(words[0], words[1]); });
}
