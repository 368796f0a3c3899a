// Usage: label_bench [Google Benchmark's flags]
// Times the label stage on synthetic actors of 53 markers at 120 Hz, each with five markers hidden
// and three ghosts. The times are CPU time, with that of the first second, in which the actors are
// found, apart.

#include <benchmark/benchmark.h>

#include "core/label/labeller.hpp"
#include "core/math/statistics.hpp"
#include "formats/marker_sets.hpp"
#include "platform/this_process.hpp"
#include "sim/performer.hpp"
#include "sim/point_cloud.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew {
namespace {

constexpr double kLabelRate = 120;
constexpr std::size_t kFindingFrames = 120;

Actor bench_actor(std::size_t number) {
  return make_actor(without_aliases(built_in_marker_set("Vicon 53")),
                    {.seed = number + 1, .scale = 0.9 + 0.02 * static_cast<double>(number % 10)});
}

// They stand on a grid, each at another place in the routine.
MarkerTake bench_markers(const Actor& actor, std::size_t number) {
  Motion motion = perform(actor.skeleton, kLabelRate, number + 1);
  std::ranges::rotate(motion.frames,
                      motion.frames.begin() + static_cast<std::ptrdiff_t>(150 * number));
  const std::size_t row = number / 4;
  for (PoseFrame& frame : motion.frames) {
    frame.pose.root_position +=
        3 * Vec3(static_cast<double>(number % 4), 0, static_cast<double>(row));
  }
  return record_markers(actor, motion, 0.001, number + 1);
}

// `present` actors are in the volume. With `stranger`, so is someone else, and a saved actor is
// absent.
void label_stage(benchmark::State& state, std::size_t present, bool stranger) {
  std::vector<Actor> saved;
  std::vector<MarkerTake> takes;
  for (std::size_t a = 0; a < present; ++a) {
    takes.push_back(bench_markers(saved.emplace_back(bench_actor(a)), a));
  }
  if (stranger) {
    takes.push_back(bench_markers(make_actor(built_in_marker_set("CMU")), present));
    saved.push_back(bench_actor(9));
  }
  const std::vector<PointFrame> cloud = make_cloud(takes);
  std::vector<double> finding_us;
  std::vector<double> following_us;
  std::size_t right = 0;
  std::size_t shown = 0;
  for ([[maybe_unused]] auto pass : state) {
    Labeller labeller(saved, kLabelRate);
    for (std::size_t f = 0; f < cloud.size(); ++f) {
      const double started = cpu_seconds();
      const LabelledFrame& named = labeller.process(cloud[f]);
      (f < kFindingFrames ? finding_us : following_us).push_back(1e6 * (cpu_seconds() - started));
      for (std::size_t a = 0; a < present; ++a) {
        shown += count_seen(takes[a].frame(f));
        for (std::size_t m = 0; m < takes[a].names.size(); ++m) {
          right += takes[a].at(f, m) && takes[a].at(f, m) == named.actors[a].markers[m] ? 1 : 0;
        }
      }
    }
  }
  state.counters["us_per_frame"] = mean(following_us);
  state.counters["p99_us"] = quantile(following_us, 0.99);
  state.counters["finding_worst_us"] = quantile(finding_us, 1);
  state.counters["recall"] = static_cast<double>(right) / static_cast<double>(shown);
}

}  // namespace
}  // namespace sinew

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  const auto add = [](const char* name, std::size_t present, bool stranger) {
    benchmark::RegisterBenchmark(name, sinew::label_stage, present, stranger)
        ->Unit(benchmark::kMillisecond);
  };
  add("label/one_actor", 1, false);
  add("label/one_actor_one_absent", 1, true);
  add("label/two_actors", 2, false);
  add("label/ten_actors", 10, false);
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}
