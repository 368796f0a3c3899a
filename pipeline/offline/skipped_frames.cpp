#include "pipeline/offline/skipped_frames.hpp"

namespace sinew::pipeline {

std::optional<MarkerTake> interpolate_skipped_frames(const MarkerTake& take) {
  // Over this long, a falling marker strays 3 mm from a straight line.
  constexpr double kLongestSkipS = 0.05;
  std::optional<MarkerTake> filled;
  std::optional<std::size_t> last;
  for (std::size_t next = 0; next < take.frame_count; ++next) {
    if (count_seen(take.frame(next)) == 0) continue;
    const std::size_t first = last.value_or(next);
    last = next;
    if (next - first < 2 || next - first - 1 > kLongestSkipS * take.rate) continue;
    if (!filled) filled = take;
    for (std::size_t marker = 0; marker < take.names.size(); ++marker) {
      const Sample& from = take.at(first, marker);
      const Sample& to = take.at(next, marker);
      for (std::size_t frame = first + 1; from && to && frame < next; ++frame) {
        filled->at(frame, marker) = *from + (*to - *from) * (frame - first) / (next - first);
      }
    }
  }
  return filled;
}

}  // namespace sinew::pipeline
