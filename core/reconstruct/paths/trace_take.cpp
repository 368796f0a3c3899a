#include "core/reconstruct/paths/trace_take.hpp"

#include <utility>

#include "core/reconstruct/paths/path_tracer.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kTracedFrames = 240;
// On either side, so that no path ends where a stretch does.
constexpr std::size_t kTracedOverlap = 12;
constexpr int kTracingRounds = 6;

}  // namespace

void trace_take(const Rig& rig, const TakePlan& plan, const StoredFootage& footage,
                TakePoints& points) {
  MarkerTake& take = points.take;
  std::vector<std::vector<Sample>> rows(take.frame_count);
  for (std::size_t first = 0; first < take.frame_count; first += kTracedFrames) {
    const FrameRange own{first, std::min(first + kTracedFrames, take.frame_count)};
    const FrameRange wide{first - std::min(first, kTracedOverlap),
                          std::min(own.end + kTracedOverlap, take.frame_count)};
    PathTracer tracer(take, wide, rig.cameras.size(), points.error_px);
    tracer.trace(images_in(wide, rig, footage, plan, take.rate), kTracingRounds);
    tracer.write(own, rows);
  }
  std::size_t columns = 0;
  for (const std::vector<Sample>& row : rows) columns = std::max(columns, row.size());
  take.names.resize(columns);
  take.samples.clear();
  for (std::vector<Sample>& row : rows) {
    row.resize(columns);
    std::ranges::copy(std::exchange(row, {}), std::back_inserter(take.samples));
  }
}

}  // namespace sinew::inline core
