// Usage: quality_bench [simulations | cameras | takes | motions | videos]
// Measures how right the results are, and fails if a figure is worse than in limits.toml. The real
// takes are those in SINEW_TEST_DATA.
#include <spdlog/spdlog.h>

#include <cstdlib>

#include "bench/bench_main.hpp"
#include "bench/quality/figures.hpp"

namespace sinew {
namespace {

void measure_quality(const std::vector<std::string>& words) {
  const auto is_wanted = [&](const char* part) { return words[0].empty() || words[0] == part; };
  const char* const given = std::getenv("SINEW_TEST_DATA");
  const std::filesystem::path data = given != nullptr ? given : SINEW_SOURCE_DIR "/../shared/data";
  Figures figures;
  if (is_wanted("simulations")) measure_simulations(figures);
  if (is_wanted("cameras")) measure_cameras(figures);
  for (const auto& [part, measure] :
       {std::pair("takes", &measure_real_takes), std::pair("motions", &measure_real_motions),
        std::pair("videos", &measure_videos)}) {
    if (!is_wanted(part)) continue;
    if (exists(data / "takes")) {
      measure(data, figures);
    } else {
      fmt::print("skipped {}: SINEW_TEST_DATA does not point at the real recordings\n", part);
    }
  }
  if (!figures.report(SINEW_SOURCE_DIR "/bench/quality/limits.toml"))
    throw std::runtime_error("those marked ! are worse than their limits, or none was measured");
}

}  // namespace
}  // namespace sinew

int main(int argc, char** argv) {
  spdlog::set_level(spdlog::level::off);
  return sinew::bench_main(argc, argv, {"[simulations | cameras | takes | motions | videos]", 0, 1},
                           sinew::measure_quality);
}
