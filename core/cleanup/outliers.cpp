#include <algorithm>

#include "core/cleanup/passes.hpp"

namespace sinew::inline core::cleanup {
namespace {

constexpr double kSmallestSpikeM = 0.012;
constexpr double kLongestSpikeS = 0.025;
constexpr double kStrayStrain = 10;
constexpr double kShortestStrayS = 0.1;

// An impact or a whip moves the neighbours too, so the distances to them stay smooth.
bool leaves_its_neighbours(const RepairState& bench, std::size_t marker, const FrameRange& spike,
                           double height) {
  const MarkerTake& take = bench.take;
  int asked = 0;
  for (const MarkerLink& link : bench.links(marker)) {
    std::array<double, 3> lengths{};
    std::size_t seen = 0;
    for (const std::size_t f : {spike.begin - 1, spike.begin, spike.end}) {
      if (take.at(f, link.other))
        lengths[seen++] = (*take.at(f, marker) - *take.at(f, link.other)).norm();
    }
    if (seen < lengths.size()) continue;
    if (std::abs(lengths[1] - (lengths[0] + lengths[2]) / 2) > 0.3 * height) return true;
    if (++asked == 6) break;
  }
  return asked < 3;
}

// How far these frames stand off the cubic through the two on either side, if they jump there and
// back while the path beside them is smooth; else 0.
double spike_height(const MarkerTake& take, std::size_t marker, const FrameRange& spike) {
  const auto at = [&](std::size_t frame) -> const Vec3& { return *take.at(frame, marker); };
  const Vec3& first = at(spike.begin - 1);
  const Vec3& last = at(spike.end);
  const double span = spike.size() + 1.0;
  const Vec3 chord = (last - first) / span;
  const Vec3 lead = first - at(spike.begin - 2) - chord;
  const Vec3 trail = at(spike.end + 1) - last - chord;
  double height = HUGE_VAL;
  for (std::size_t f = spike.begin; f < spike.end; ++f) {
    const double t = f - spike.begin + 1.0;
    const double bulge = t * (span - t) / (span * (span + 1) * (span + 2));
    const Vec3 path = first + t * chord + bulge * span * ((span + 1 - t) * lead - (t + 1) * trail);
    height = std::min(height, (at(f) - path).norm());
  }
  return height > kSmallestSpikeM && height > 0.9 * span * std::max(lead.norm(), trail.norm())
             ? height
             : 0;
}

void remove_spikes_within(RepairState& bench, std::size_t marker, const FrameRange& seen) {
  MarkerTake& take = bench.take;
  const std::size_t longest = std::min<std::size_t>(bench.frames_in(kLongestSpikeS), 6);
  for (std::size_t f = seen.begin + 2; f + 2 < seen.end; ++f) {
    const Vec3 bend = *take.at(f, marker) - 2 * *take.at(f - 1, marker) + *take.at(f - 2, marker);
    if (bend.squaredNorm() < square(kSmallestSpikeM / 2)) continue;
    for (FrameRange spike{f, f + 1}; spike.size() <= longest && spike.end + 1 < seen.end;
         ++spike.end) {
      const double height = spike_height(take, marker, spike);
      if (height == 0 || !leaves_its_neighbours(bench, marker, spike, height)) continue;
      for (; f < spike.end; ++f) take.at(f, marker).reset();
      bench.repairs.push_back(
          {RepairKind::kSpike, marker, spike, 0, {}, 1 - std::exp(-height / kSmallestSpikeM)});
      ++f;
      break;
    }
  }
}

}  // namespace

void remove_spikes(RepairState& bench) {
  for (const std::size_t marker : bench.markers) {
    const auto is_open = [&](std::size_t f) {
      return bench.take.at(f, marker) && !bench.is_locked(f, marker);
    };
    for (const FrameRange& seen : ranges_where(bench.all_frames(), is_open))
      remove_spikes_within(bench, marker, seen);
  }
}

void question_strays(RepairState& bench) {
  for (const std::size_t marker : bench.markers) {
    const auto strays = [&](std::size_t f) {
      return bench.is_measured(f, marker) && !bench.is_locked(f, marker) &&
             bench.strain(marker, *bench.take.at(f, marker), f, marker) > kStrayStrain;
    };
    for (const FrameRange& frames : ranges_where(bench.all_frames(), strays)) {
      if (frames.size() < bench.frames_in(kShortestStrayS)) continue;
      bench.questions.push_back(
          {marker, frames,
           "it is far from its usual place among its neighbours, and no swap explains that"});
    }
  }
}

}  // namespace sinew::inline core::cleanup
