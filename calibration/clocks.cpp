#include "calibration/clocks.hpp"

namespace sinew::calibration {

void align_own_clocks(Footage& footage, double most_offset_s) {
  if (footage.front().empty() || most_offset_s == 0) return;
  const double start_s = footage.front().front().time_s;
  const double length_s = footage.front().back().time_s - start_s;
  for (std::vector<Exposure>& exposures : footage) {
    if (exposures.empty()) continue;
    const double lead_s = exposures.front().time_s - start_s;
    const double longer_s = exposures.back().time_s - exposures.front().time_s - length_s;
    if (std::abs(lead_s) <= most_offset_s || std::abs(longer_s) > most_offset_s) continue;
    for (Exposure& exposure : exposures) exposure.time_s -= lead_s;
  }
}

}  // namespace sinew::calibration
