// Usage: clean_bench TAKE.c3d [PEER_COMMAND]
// Times reading the take, beside a peer if one is given, and cleaning it with a marker hidden at
// all times: as it is, and repeated to a minute and to an hour. Then it cleans each labelled
// C3D of its folder, with the faults that it has.

#include <fmt/core.h>
#include <sys/resource.h>

#include <set>

#include "bench/bench_main.hpp"
#include "bench/peer.hpp"
#include "pipeline/offline/clean_take.hpp"
#include "platform/this_process.hpp"

namespace sinew {
namespace {

void time_reading(const std::string& path, const std::string& peer) {
  double best_us = HUGE_VAL;
  for (int pass = 0; pass < 5; ++pass) {
    const double started = cpu_seconds();
    const MarkerFile file = read_marker_file(path);
    best_us = std::min(best_us, 1e6 * (cpu_seconds() - started) / file.take.frame_count);
  }
  fmt::print("read: {:.2f} us a frame\n", best_us);
  if (!peer.empty())
    fmt::print("  {:.1f} times as fast as the peer\n", peer_us_per_frame(peer, path) / best_us);
}

// Played forward and backward, so that it has no jump, with two gaps of half a second each second.
MarkerTake damaged_for(const MarkerTake& take, double seconds) {
  std::vector<std::size_t> frames(seconds * take.rate);
  const std::size_t last = take.frame_count - 1;
  for (std::size_t f = 0; f < frames.size(); ++f)
    frames[f] = std::min(f % (2 * last), 2 * last - f % (2 * last));
  MarkerTake longer = select_frames(take, frames);
  const std::size_t gap = take.rate / 2;
  for (std::size_t f = gap; f + gap < longer.frame_count; ++f)
    longer.at(f, f / gap * 7 % take.names.size()).reset();
  return longer;
}

void time_cleaning(const std::string& path) {
  const MarkerTake take = read_marker_file(path).take;
  for (const double seconds : {take.frame_count / take.rate, 60.0, 3600.0}) {
    MarkerFile file{.take = damaged_for(take, seconds)};
    const double started = cpu_seconds();
    const std::size_t repairs = clean_take(file, path).repairs.size();
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::print("clean {:.0f} s: {} repairs, {:.0f} times real time, {} MB at most\n", seconds,
               repairs, seconds / (cpu_seconds() - started), usage.ru_maxrss / 1024);
  }
}

void time_neighbours(const std::filesystem::path& take) {
  const std::set<std::filesystem::path> paths(
      std::filesystem::directory_iterator(absolute(take).parent_path()), {});
  for (const std::filesystem::path& path : paths) {
    if (path.extension() != ".c3d") continue;
    const MarkerFile file = read_marker_file(path);
    if (needs_labels(file.take)) continue;
    double best_s = HUGE_VAL;
    for (int pass = 0; pass < 5; ++pass) {
      MarkerFile copy = file;
      const double started = cpu_seconds();
      clean_take(copy, path);
      best_s = std::min(best_s, cpu_seconds() - started);
    }
    fmt::print("clean {}: {:.0f} times real time\n", path.stem().string(),
               file.take.frame_count / file.take.rate / best_s);
  }
}

}  // namespace
}  // namespace sinew

int main(int argc, char** argv) {
  return sinew::bench_main(argc, argv, {"TAKE.c3d [PEER_COMMAND]", 1, 2}, [](const auto& words) {
    sinew::time_reading(words[0], words[1]);
    sinew::time_cleaning(words[0]);
    sinew::time_neighbours(words[0]);
  });
}
